//! Trait objects for devirt. A function named direct_* must end with no indirect call, and one named
//! keep_* with one at least.

use std::hint::black_box;
use std::rc::Rc;

trait Animal {
    fn legs(&self) -> u32;
    fn feed(&mut self) {}
    fn child(&self) -> Box<dyn Animal>;
}

struct Bird;
struct Cat(u32);

impl Animal for Bird {
    fn legs(&self) -> u32 {
        2
    }

    fn child(&self) -> Box<dyn Animal> {
        Box::new(Bird)
    }
}

impl Animal for Cat {
    fn legs(&self) -> u32 {
        4 + self.0
    }

    fn feed(&mut self) {
        self.0 += 10;
    }

    fn child(&self) -> Box<dyn Animal> {
        Box::new(Cat(self.0 + 1))
    }
}

struct Owner<'a> {
    age: u32,
    pet: &'a dyn Animal,
}

fn breed(meals: u32) -> Box<dyn Animal> {
    Box::new(Cat(meals))
}

fn direct_local(n: u32) -> u32 {
    let animal: &dyn Animal = &Cat(n);
    println!("-");
    animal.legs()
}

fn direct_argument(animal: &dyn Animal) -> u32 {
    animal.legs()
}

fn direct_field(owner: &Owner) -> u32 {
    owner.age + owner.pet.legs()
}

fn direct_closure(work: &dyn Fn(u32) -> u32, n: u32) -> u32 {
    work(n)
}

fn direct_boxed(n: u32) -> u32 {
    let mut animal = breed(n);
    for _ in 0..n {
        animal.feed();
    }
    animal.child().legs()
}

fn direct_counted(n: u32) -> u32 {
    let animal: Rc<dyn Animal> = Rc::new(Cat(n));
    animal.clone().legs()
}

fn direct_optional(n: u32) -> u32 {
    let animal: Option<&dyn Animal> = Some(&Bird);
    animal.unwrap().legs() + n
}

fn keep_two_callers(animal: &dyn Animal) -> u32 {
    animal.legs()
}

fn keep_either(n: u32) -> u32 {
    let animal: &dyn Animal = if n > 1 { &Bird } else { &Cat(0) };
    animal.legs()
}

fn keep_replaced(n: u32) -> u32 {
    let mut animal = breed(n);
    *black_box(&mut animal) = Box::new(Bird);
    animal.legs()
}

fn main() {
    for n in (0..3).map(black_box) {
        let results = [
            direct_local(n),
            direct_argument(&Cat(n)) + direct_argument(&Cat(1)),
            direct_field(&Owner { age: n, pet: &Bird }),
            direct_closure(&|x| x + n, 3),
            direct_boxed(n),
            direct_counted(n),
            direct_optional(n),
            keep_two_callers(&Bird) + keep_two_callers(&Cat(n)),
            keep_either(n),
            keep_replaced(n),
        ];
        println!("{results:?}");
    }
}
