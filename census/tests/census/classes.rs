//! The layouts of C++ classes.

use std::process::Command;

use crate::builds::succeed;

const SOURCE: &str = "
namespace ir {
typedef const unsigned Id;
template <class T> class Link { T *Next; };
class Value { public: virtual ~Value() {} static int Made; Id Count = 0; unsigned Kind : 3, Flags : 9; };
class User : Value, Link<User> { short Count; char Grid[2][3]; void *Data; int &Owner; };
template <class T> void describe(const T *) {}
template void describe(const User *);
}";

#[test]
#[ignore = "needs a C++ compiler; CI runs it"]
fn a_class_has_its_inherited_members_its_bit_fields_and_its_typedefs() {
    for version in ["-gdwarf-4", "-gdwarf-5"] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("ir.cpp"), SOURCE).unwrap();
        let flags =
            ["ir.cpp", "-o", "ir.so", "-shared", "-fPIC", "-femit-class-debug-always", version];
        succeed(Command::new("g++").args(flags).current_dir(&folder));

        let classes =
            irweigh_census::class_layouts(&folder.path().join("ir.so"), "describe").unwrap();
        let [user] = &classes[..] else { panic!("{classes:?}") };
        let fields = user.fields.iter().map(|it| format!("{} {}+{}", it.name, it.offset, it.size));
        assert_eq!(
            fields.collect::<Vec<_>>().join(", "),
            "vtable 0+8, Count 8+4, Kind 12+2, Next 16+8, User::Count 24+2, Grid 26+6, Data 32+8, Owner 40+8"
        );
        assert_eq!((&*user.name, &user.bases[..]), ("User", &["Value".to_owned()][..]));
    }
}
