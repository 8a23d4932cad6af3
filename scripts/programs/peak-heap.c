// Preloaded into any program, this prints the most heap that the program held, in glibc's
// whole chunks. It is a second opinion on the LLVM probe: they share no code.

#define _GNU_SOURCE
#include <errno.h>
#include <malloc.h>
#include <stdio.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t each);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t align, size_t size);
void __libc_free(void *block);

static size_t held;
static size_t most;

static size_t chunk(void *block) { return block ? malloc_usable_size(block) + sizeof(size_t) : 0; }

static void *counted(void *block) {
  held += chunk(block);
  if (held > most)
    most = held;
  return block;
}

void *malloc(size_t size) { return counted(__libc_malloc(size)); }
void *calloc(size_t count, size_t each) { return counted(__libc_calloc(count, each)); }
void *memalign(size_t align, size_t size) { return counted(__libc_memalign(align, size)); }
void *aligned_alloc(size_t align, size_t size) { return memalign(align, size); }

int posix_memalign(void **block, size_t align, size_t size) {
  *block = memalign(align, size);
  return *block ? 0 : ENOMEM;
}

// glibc holds both blocks while it copies. A block with its own mapping is remapped instead, and bit
// 1 of its header says so.
void *realloc(void *block, size_t size) {
  size_t old = chunk(block);
  int is_mapped = block && ((size_t *)block)[-1] & 2;
  void *grown = __libc_realloc(block, size);
  size_t copied = grown != block && !is_mapped ? old : 0;
  held -= old - copied;
  counted(grown);
  held -= copied;
  return grown;
}

void free(void *block) {
  held -= chunk(block);
  __libc_free(block);
}

__attribute__((destructor)) static void report(void) { fprintf(stderr, "peak heap: %zu\n", most); }
