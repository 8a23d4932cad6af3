// Preloaded into any program, this prints the most heap that the program held, as
// malloc_usable_size reports it. It is a second opinion on the LLVM probe: they share no code.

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

static void *counted(void *block) {
  held += malloc_usable_size(block);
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

void *realloc(void *block, size_t size) {
  held -= malloc_usable_size(block);
  return counted(__libc_realloc(block, size));
}

void free(void *block) {
  held -= malloc_usable_size(block);
  __libc_free(block);
}

__attribute__((destructor)) static void report(void) { fprintf(stderr, "peak heap: %zu\n", most); }
