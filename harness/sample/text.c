// The sample's C part: a checksum and a pattern matcher.

typedef __SIZE_TYPE__ size_t;

static const unsigned short nibble_remainders[16] = {
    0x0000, 0x1021, 0x2042, 0x3063, 0x4084, 0x50a5, 0x60c6, 0x70e7,
    0x8108, 0x9129, 0xa14a, 0xb16b, 0xc18c, 0xd1ad, 0xe1ce, 0xf1ef,
};

static _Atomic size_t bytes_summed;

unsigned long long checksum(const char *bytes, size_t size) {
  unsigned short sum = 0xffff;
  for (size_t at = 0; at < size; ++at) {
    unsigned char byte = bytes[at];
    sum = sum << 4 ^ nibble_remainders[sum >> 12 ^ byte >> 4];
    sum = sum << 4 ^ nibble_remainders[sum >> 12 ^ (byte & 15)];
  }
  bytes_summed += size;
  return sum;
}

int glob_matches(const char *pattern, const char *text) {
  for (;; ++pattern, ++text) {
    switch (*pattern) {
    case 0: return !*text;
    case '*': return glob_matches(pattern + 1, text) || (*text && glob_matches(pattern, text + 1));
    case '?':
      if (!*text) return 0;
      break;
    default:
      if (*pattern != *text) return 0;
    }
  }
}
