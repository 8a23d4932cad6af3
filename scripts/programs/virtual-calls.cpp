// Virtual calls for devirt. A function named direct_* must end with no indirect call, and one named
// keep_* with one at least. One named strict_* is direct only with -fstrict-vtable-pointers.
// With -DELSEWHERE, this is the other half of the program, which the pass does not see.
#include <cstdio>
#include <cstring>
#include <memory>
#include <new>

struct Animal {
  virtual ~Animal() = default;
  virtual int legs() const = 0;
  virtual Animal *child() const { return nullptr; }
  virtual void feed() { ++meals; }
  int meals = 0;
};
struct Bird : Animal { int legs() const override { return 2; } };
struct Cat : Animal {
  int legs() const override { return 4; }
  Animal *child() const override { return new Cat; }
};
struct Spider : Animal {
  Spider();
  int legs() const override;
};

void meet(Animal *);
void transform(Animal *);
void transform_met();
void change(__attribute__((noescape)) Animal *);
int look(__attribute__((noescape)) const Animal *) __attribute__((pure));
void fail_if(bool);
extern Animal *current;

#ifdef ELSEWHERE
Animal *current;
Spider::Spider() = default;
int Spider::legs() const { return 8; }
void meet(Animal *animal) { current = animal; }
void transform(Animal *animal) { new (animal) Cat; }
void transform_met() { transform(current); }
void change(__attribute__((noescape)) Animal *animal) { transform(animal); }
int look(__attribute__((noescape)) const Animal *animal) { return animal->meals; }
void fail_if(bool condition) { if (condition) throw 1; }
#else

struct Swimmer { virtual int speed() const { return 1; } };
struct Duck : Bird, Swimmer { int speed() const override { return legs() + 5; } };
struct Root { virtual int depth() const { return 0; } };
struct Left : virtual Root { int left = 1; };
struct Right : virtual Root { int depth() const override { return 2; } };
struct Diamond : Left, Right {};
struct Cage { int bars = 9; Bird bird; Cat cat; };
struct Owner { Animal *pet; };
struct Pair { Animal *first, *second; };
struct Large { long padding[4]; Animal *pet; };
struct Literal { constexpr Literal() = default; virtual int id() const { return 7; } int field = 1; };
struct Early {
  Early() { seen = stage(); }
  virtual int stage() const { return 1; }
  int seen;
};
struct Late : Early { int stage() const override { return 2; } };
struct Molting : Animal {
  int legs() const override { return 6; }
  void feed() override { new (this) Bird; }
};

static const Literal literal;
static Animal *latest;
static Animal *fresh(Animal *animal) { return std::launder(animal); }
static Animal *breed(int kind) {
  switch (kind) {
  case 0: return new Bird;
  case 1: return new Cat;
  default: return nullptr;
  }
}
static void breed_into(Animal **out) { *out = new Cat; }
static Pair breed_two() { return {new Bird, new Cat}; }
static Animal *bird_or_none(bool wanted) { return wanted ? new Bird : nullptr; }
static void swap(Animal **a, Animal **b) { Animal *t = *a; *a = *b; *b = t; }
static void transform_and_fail(Animal *animal, bool fails) { new (animal) Cat; fail_if(fails); new (animal) Bird; }
static void transform_at_depth(Animal *animal, int depth) {
  if (depth == 0) new (animal) Cat; else transform_at_depth(animal, depth - 1);
}

extern "C" {
static int direct_passed_on(Animal &animal) { return animal.legs(); }
static int direct_recursive(Animal *animal, int n) { return n <= 0 ? 0 : direct_recursive(animal, n - 1) + animal->legs(); }
static int direct_odd(Animal *, int);
static int direct_even(Animal *animal, int n) { return n == 0 ? animal->legs() : direct_odd(animal, n - 1) + animal->legs(); }
static int direct_odd(Animal *animal, int n) { return n == 0 ? -animal->legs() : direct_even(animal, n - 1); }
static int direct_copied(Large large) { return large.pet->legs(); }
static int direct_latest() { return latest->legs(); }
static int direct_callback(int (*callback)(int), int n) { return callback(n); }
static int keep_two_callers(Animal *animal) { return animal->legs(); }
static int keep_address_taken(Animal *animal) { return animal->legs(); }
static int keep_rotating(Animal *a, Animal *b, int n) { return a->legs() + (n > 0 ? keep_rotating(b, a, n - 1) : 0); }
int (*volatile taken)(Animal *) = keep_address_taken;

int helpers(int n) {
  Bird bird;
  Cat cat, other;
  int sum = direct_passed_on(bird) + direct_recursive(&bird, n) + direct_even(&cat, n);
  sum += direct_copied({{}, &cat}) + direct_callback([](int x) { return x + 1; }, n);
  latest = &cat;
  sum += direct_latest();
  // These calls of inline methods stay indirect, so nothing is known of the objects afterwards.
  sum += keep_two_callers(&bird) + keep_two_callers(&cat) + keep_rotating(&bird, &cat, n);
  return sum + keep_address_taken(&bird) + taken(&other);
}

int direct_after_unrelated_call(int) { Animal *a = new Bird; std::puts("-"); int n = a->legs(); delete a; return n; }
int direct_after_pure_call(int) { Bird b; Animal *a = &b; return look(a) + a->legs(); }
int direct_after_virtual_call(int) { Bird b; Animal *a = &b; a->feed(); std::puts("-"); return a->legs(); }
int direct_in_loop(int n) {
  Cat c;
  Animal *a = &c;
  int sum = 0;
  for (int i = 0; i < n; ++i) { Animal *same = a; same->feed(); sum += same->legs(); std::puts("-"); }
  return sum + a->legs();
}
int direct_allocated_in_loop(int n) {
  int sum = 0;
  while (n-- > 0) { Animal *a = new Bird; sum += a->legs(); delete a; }
  return sum;
}
int direct_replaced_in_loop(int n) {
  Animal *a = new Cat;
  while (n-- > 0) a = a->child();
  return a->legs();
}
int direct_same_class(int n) { Animal *a; if (n) a = new Bird; else a = new Bird; std::puts("-"); return a->legs(); }
int direct_either_local(int n) { Bird x, y; Animal *a = n ? &x : &y; return a->legs(); }
int direct_maybe_null(int n) { Animal *a = bird_or_none(n); std::puts("-"); return a ? a->legs() : 0; }
int direct_nothrow(int) { Animal *a = new (std::nothrow) Cat; return a ? a->legs() : 0; }
int direct_constant_kind(int) { return breed(0)->legs() * 10 + breed(1)->legs(); }
int direct_out_parameter(int) { Animal *a; breed_into(&a); return a->legs(); }
int direct_returned_pair(int) { Pair p = breed_two(); return p.first->legs() * 10 + p.second->legs(); }
int direct_virtual_factory(int) { Cat c; Animal *a = &c; return a->child()->child()->legs(); }
int direct_member(int) { Cage cage; Animal *a = &cage.bird, *b = &cage.cat; return a->legs() * 10 + b->legs(); }
int direct_through_field(int) { Owner *o = new Owner{new Cat}; Owner copy = *o; std::puts("-"); return copy.pet->legs(); }
int direct_swapped(int) { Animal *a = new Bird, *b = new Cat; swap(&a, &b); return a->legs() * 10 + b->legs(); }
int direct_second_base(int) { Swimmer *s = new Duck; return s->speed(); }
int direct_virtual_base(int) { Diamond d; Left *l = &d; Root *r = l; return r->depth(); }
int direct_constant_object(int) { const Literal *l = &literal; return l->id(); }
int direct_constant_copied(int) { constexpr Literal first; Literal second = first; return (&second)->id() + (&first)->id(); }
int direct_while_constructing(int) { Late late; Early *e = &late; return e->seen * 10 + e->stage(); }
int direct_unique_ptr(int) { std::unique_ptr<Animal> a = std::make_unique<Cat>(); return a->legs(); }
int direct_member_pointer(int) { Cat c; int (Animal::*method)() const = &Animal::legs; return (c.*method)(); }
int direct_lambda(int) { Bird b; Animal *a = &b; auto get = [&] { return a; }; return get()->legs(); }
int direct_molted(int) { Molting m; Animal *a = &m; a->feed(); int n = fresh(a)->legs(); new (&m) Molting; return n; }
int direct_in_handler(int n) {
  Animal *a = new Bird;
  try { fail_if(n); } catch (int) { return -a->legs(); }
  return a->legs();
}
int direct_constant_index(int) { Bird b; Cat c; Animal *all[] = {&b, &c}; return all[1]->legs(); }

int strict_after_escape(int) { Animal *a = new Bird; meet(a); return a->legs(); }
int strict_in_loop(int n) { Animal *a = new Cat; int sum = 0; while (n-- > 0) { meet(a); sum += a->legs(); } return sum; }
int strict_constructed_elsewhere(int) { Spider s; Animal *a = &s; return a->legs(); }

int keep_transformed(int) { Animal *a = new Bird; transform(a); return fresh(a)->legs(); }
int keep_transformed_later(int) { Animal *a = new Bird; meet(a); new (a) Bird; transform_met(); return fresh(a)->legs(); }
int keep_changed_without_escape(int) { Animal *a = new Bird; change(a); return fresh(a)->legs(); }
int keep_escaped_inside_owner(int) {
  Owner o{new Bird};
  Animal *a = o.pet;
  std::memcpy(&current, &o, sizeof o);
  transform_met();
  return fresh(a)->legs();
}
int keep_escaped_as_integer(int n) {
  Animal *a = new Bird;
  new ((void *)((unsigned long)a + n / 100)) Cat;
  return fresh(a)->legs();
}
int keep_same_class_with_second_name(int n) {
  Animal *a, *other = nullptr;
  if (n) a = other = new Bird; else a = new Bird;
  if (other) transform(other);
  return fresh(a)->legs();
}
int keep_runtime_kind(int n) { return breed(n & 1)->legs(); }
int keep_changed_in_loop(int n) {
  Animal *a = new Bird;
  int sum = 0;
  for (int i = 0; i < n; ++i) { sum = sum * 10 + a->legs(); a = new Cat; }
  return sum;
}
int keep_earlier_allocation(int n) {
  Animal *previous = nullptr;
  int sum = 0;
  for (int i = 0; i < n; ++i) {
    Animal *a = new Bird;
    if (previous) sum += fresh(previous)->legs();
    if (i & 1) new (a) Cat;
    previous = a;
  }
  return sum;
}
int keep_maybe_aliased(int n) { Animal *a = new Bird, *b = new Bird; new (n ? a : b) Cat; return fresh(a)->legs(); }
int keep_runtime_index(int n) { Bird b; Cat c; Animal *all[] = {&b, &c}; return all[n & 1]->legs(); }
int keep_written_through_index(int n) {
  Animal *all[] = {new Bird, new Bird}, *first = all[0];
  new (all[n & 1]) Cat;
  return fresh(first)->legs();
}
int keep_after_exception(int n) {
  Animal *a = new Bird;
  try { transform_and_fail(a, n); } catch (int) {}
  return fresh(a)->legs();
}
int keep_transformed_in_recursion(int n) { Animal *a = new Bird; if (n) transform_at_depth(a, n); return fresh(a)->legs(); }
int keep_global(int) { latest = new Bird; current = latest; transform_met(); return fresh(latest)->legs(); }
}

int main() {
  int (*const cases[])(int) = {
      helpers, direct_after_unrelated_call, direct_after_pure_call, direct_after_virtual_call, direct_in_loop,
      direct_allocated_in_loop, direct_replaced_in_loop, direct_same_class, direct_either_local, direct_maybe_null,
      direct_nothrow, direct_constant_kind, direct_out_parameter, direct_returned_pair, direct_virtual_factory,
      direct_member, direct_through_field, direct_swapped, direct_second_base, direct_virtual_base,
      direct_constant_object, direct_constant_copied, direct_while_constructing, direct_unique_ptr,
      direct_member_pointer, direct_lambda, direct_molted, direct_in_handler, direct_constant_index,
      strict_after_escape, strict_in_loop, strict_constructed_elsewhere, keep_transformed, keep_transformed_later,
      keep_changed_without_escape, keep_escaped_inside_owner, keep_escaped_as_integer, keep_runtime_kind,
      keep_changed_in_loop, keep_earlier_allocation, keep_maybe_aliased, keep_runtime_index,
      keep_written_through_index, keep_after_exception, keep_transformed_in_recursion, keep_global,
      keep_same_class_with_second_name};
  for (auto run : cases)
    for (int n = 0; n < 4; ++n) std::printf("%d\n", run(n));
}
#endif
