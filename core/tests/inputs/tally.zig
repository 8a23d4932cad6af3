// Zig writes bitcode with a writer of its own; scripts/make/input-fixtures compiles this.
const weights = [_]f32{ 0.1, 2.0, -1.25 };

fn total(counts: [*]const u32, length: usize) callconv(.c) f32 {
    var sum: f32 = 0;
    for (counts[0..length], 0..) |count, kind| {
        sum += weights[kind % 3] * @as(f32, @floatFromInt(count));
    }
    return sum;
}

comptime {
    @export(&total, .{ .name = "total", .linkage = .weak });
}
