//! A file is replaced whole, and keeps what it had.
#![cfg(unix)]

use std::fs;

use irweigh_results::disk::write_atomically;

#[test]
fn a_file_is_replaced_whole_through_its_link_and_nothing_is_left_behind() {
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (folder.path().join("file"), folder.path().join("link"));
    fs::write(&file, "old").unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    let reader = fs::File::open(&file).unwrap();
    let permissions = file.metadata().unwrap().permissions();

    write_atomically(&link, "new").unwrap();
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
    assert_eq!(fs::read_to_string(&file).unwrap(), "new");
    assert_eq!(file.metadata().unwrap().permissions(), permissions);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn a_replaced_file_keeps_its_mode() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("baseline.toml");
    write_atomically(&file, "first").unwrap();
    for mode in [0o600, 0o640, 0o666, 0o400, 0o755] {
        fs::set_permissions(&file, PermissionsExt::from_mode(mode)).unwrap();
        write_atomically(&file, &mode.to_string()).unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), mode.to_string());
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o7777, mode);
    }
}

#[test]
fn a_link_to_a_file_that_is_yet_to_be_written_stays_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("link");
    std::os::unix::fs::symlink("file", &link).unwrap();
    write_atomically(&link, "new").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(folder.path().join("file")).unwrap(), "new");
}
