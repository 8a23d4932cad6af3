// The sample includes no system header, so that all of its IR comes from this folder.
#pragma once

using size_t = __SIZE_TYPE__;
using u64 = unsigned long long;

extern "C" {
int printf(const char *format, ...);
int snprintf(char *out, size_t size, const char *format, ...);
u64 checksum(const char *bytes, size_t size);
int glob_matches(const char *pattern, const char *text);
}

inline void *operator new(size_t, void *place) noexcept { return place; }

namespace store {

struct Error {
  const char *message;
};

template <class T> T &&move(T &value) { return static_cast<T &&>(value); }

template <class T> void swap(T &a, T &b) {
  T held = move(a);
  a = move(b);
  b = move(held);
}

template <class T> class Box {
public:
  explicit Box(T *owned = nullptr) : owned_(owned) {}
  template <class U> Box(Box<U> &&other) : owned_(other.release()) {}
  Box &operator=(Box &&other) {
    swap(owned_, other.owned_);
    return *this;
  }
  ~Box() { delete owned_; }
  T *operator->() const { return owned_; }
  T &operator*() const { return *owned_; }
  explicit operator bool() const { return owned_; }
  T *release() {
    T *owned = owned_;
    owned_ = nullptr;
    return owned;
  }

private:
  T *owned_;
};

template <class T, class... Args> Box<T> box(Args &&...args) {
  return Box<T>(new T(static_cast<Args &&>(args)...));
}

template <class T> class Vector {
public:
  Vector() = default;
  Vector(Vector &&other) { *this = move(other); }
  Vector &operator=(Vector &&other) {
    swap(items_, other.items_);
    swap(size_, other.size_);
    swap(capacity_, other.capacity_);
    return *this;
  }
  ~Vector() {
    for (T &item : *this) item.~T();
    operator delete(items_);
  }
  void push(T item) {
    if (size_ == capacity_) grow();
    new (items_ + size_++) T(move(item));
  }
  T &operator[](size_t at) const { return items_[at]; }
  T *begin() const { return items_; }
  T *end() const { return items_ + size_; }
  size_t size() const { return size_; }

private:
  [[gnu::noinline]] void grow() {
    capacity_ = capacity_ ? 2 * capacity_ : 8;
    T *items = static_cast<T *>(operator new(capacity_ * sizeof(T)));
    for (size_t at = 0; at < size_; ++at) {
      new (items + at) T(move(items_[at]));
      items_[at].~T();
    }
    operator delete(items_);
    items_ = items;
  }

  T *items_ = nullptr;
  size_t size_ = 0, capacity_ = 0;
};

class String {
public:
  String(const char *text = "") : String(text, __builtin_strlen(text)) {}
  String(const char *text, size_t size) : size_(size), bytes_(new char[size + 1]) {
    __builtin_memcpy(bytes_, text, size);
    bytes_[size] = 0;
  }
  String(const String &other) : String(other.bytes_, other.size_) {}
  String &operator=(String other) {
    swap(size_, other.size_);
    swap(bytes_, other.bytes_);
    return *this;
  }
  ~String() { delete[] bytes_; }
  const char *text() const { return bytes_; }
  size_t size() const { return size_; }
  bool operator==(const String &other) const { return !__builtin_strcmp(bytes_, other.bytes_); }
  bool operator<(const String &other) const { return __builtin_strcmp(bytes_, other.bytes_) < 0; }

private:
  size_t size_;
  char *bytes_;
};

inline u64 hash(const String &text) { return checksum(text.text(), text.size()); }
template <class T> u64 hash(T number) { return u64((long long)number) * 0x9e3779b97f4a7c15 >> 20; }

// Keeps its entries in the order of their arrival.
template <class Key, class Value> class Map {
public:
  struct Entry {
    Key key;
    Value value;
  };
  Value *find(const Key &key) const {
    unsigned slot = slots_.size() ? probe(key) : 0;
    return slot ? &entries_[slot - 1].value : nullptr;
  }
  Value &insert(const Key &key, Value fresh) {
    if (2 * entries_.size() >= slots_.size()) rehash();
    unsigned &slot = probe(key);
    if (!slot) {
      entries_.push(Entry{key, move(fresh)});
      slot = entries_.size();
    }
    return entries_[slot - 1].value;
  }
  size_t size() const { return entries_.size(); }

private:
  unsigned &probe(const Key &key) const {
    for (u64 at = hash(key);; ++at) {
      unsigned &slot = slots_[at & (slots_.size() - 1)];
      if (!slot || entries_[slot - 1].key == key) return slot;
    }
  }
  void rehash() {
    size_t size = slots_.size() ? 2 * slots_.size() : 16;
    slots_ = Vector<unsigned>();
    while (slots_.size() < size) slots_.push(0);
    for (size_t at = 0; at < entries_.size(); ++at) probe(entries_[at].key) = at + 1;
  }

  Vector<Entry> entries_;
  Vector<unsigned> slots_;
};

template <class T, class Less> void sort(T *first, T *last, Less less) {
  while (last - first > 8) {
    swap(first[(last - first) / 2], last[-1]);
    T *split = first;
    for (T *item = first; item < last - 1; ++item)
      if (less(*item, last[-1])) swap(*item, *split++);
    swap(*split, last[-1]);
    sort(first, split, less);
    first = split + 1;
  }
  for (T *item = first; item < last; ++item)
    for (T *at = item; at > first && less(*at, at[-1]); --at) swap(*at, at[-1]);
}

} // namespace store
