// Runs Lua scripts. It declares what it calls, so that it needs only the corpus's module.
typedef struct lua_State lua_State;
lua_State *luaL_newstate(void);
void luaL_openlibs(lua_State *);
int luaL_loadstring(lua_State *, const char *);
int lua_pcallk(lua_State *, int arguments, int results, int handler, long context, void *resume);
void lua_close(lua_State *);

static const char *const scripts[] = {
    "local primes = {} for n = 2, 3000 do local prime = true "
    "for _, p in ipairs(primes) do if n % p == 0 then prime = false break end end "
    "if prime then primes[#primes + 1] = n end end print(#primes, table.unpack(primes, 420))",
    "local words = {} for word in ('weigh every byte of a module'):gmatch('%a+') do "
    "table.insert(words, word:upper():reverse()) end table.sort(words) "
    "print(table.concat(words, ' '), ('%5.2f %q %x'):format(math.pi, 'a\\n', 255), utf8.char(955))",
    "local squares = coroutine.wrap(function() for n = 1, 4 do coroutine.yield(n * n) end end) "
    "for square in squares do print(square, square // 3, square ~ 5, 2 ^ square) end",
    "local money = {__add = function(a, b) return a.cents + b.cents end, __close = function() print('closed') end} "
    "do local a <close> = setmetatable({cents = 5}, money) print(a + a) end "
    "print(pcall(error, 'thrown')) print(pcall(string.rep)) print(string.unpack('>i2', string.pack('>i2', -2)))",
    "local weak = setmetatable({}, {__mode = 'v'}) for n = 1, 50000 do weak[n] = {n} end collectgarbage() "
    "print(next(weak), load(string.dump(function(x) return x * 6 end))(7))",
};

int main(void) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  for (unsigned at = 0; at < sizeof scripts / sizeof *scripts; ++at)
    if (luaL_loadstring(lua, scripts[at]) || lua_pcallk(lua, 0, 0, 0, 0, 0)) return 1;
  lua_close(lua);
}
