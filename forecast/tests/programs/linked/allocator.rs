// The real allocator that the variable `ALLOCATOR` names. It is asked for the size of each block.

mod allocator {
    use std::alloc::{GlobalAlloc, Layout, System};
    use std::ffi::{CStr, c_char};

    use irweigh_subject::{Backend, Counting};

    pub struct Named;

    #[global_allocator]
    pub static HEAP: Counting<Named> = Counting::of_backend(Named);

    unsafe extern "C" {
        fn getenv(name: *const c_char) -> *const c_char;
    }

    impl Named {
        fn real(&self) -> &'static dyn GlobalAlloc {
            static MIMALLOC: mimalloc::MiMalloc = mimalloc::MiMalloc;
            match self.name() {
                "jemalloc" => &tikv_jemallocator::Jemalloc,
                "mimalloc" => &MIMALLOC,
                _ => &System,
            }
        }
    }

    impl Backend for Named {
        fn name(&self) -> &'static str {
            unsafe { CStr::from_ptr(getenv(c"ALLOCATOR".as_ptr())).to_str().unwrap() }
        }

        unsafe fn usable_size(&self, block: *mut u8, layout: Layout) -> usize {
            match self.name() {
                "jemalloc" => tikv_jemallocator::usable_size(block),
                "mimalloc" => mimalloc::sys::mi_usable_size(block.cast()),
                _ => System.usable_size(block, layout),
            }
        }

        fn round(&self, size: u64) -> u64 {
            size
        }
    }

    unsafe impl GlobalAlloc for Named {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            self.real().alloc(layout)
        }

        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            self.real().dealloc(block, layout)
        }

        unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
            self.real().realloc(block, layout, size)
        }
    }
}
