//! Shells, file systems and homes that are not like the usual ones.

use std::{fs, os::unix::fs::MetadataExt, process::Command};

use crate::{
    support::{program::*, *},
    tables::{Folder, seven},
};

/// As on Lustre without `flock`, and on a CIFS mount that cannot sync a folder. Locks are taken by a
/// direct system call, so it takes a filter to make them fail.
const ODD_FILE_SYSTEM: &str = "
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
__attribute__((constructor)) static void refuse_locks(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fcntl, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, F_SETLK, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        abort();
}
int fsync(int file) {
    struct stat about;
    fstat(file, &about);
    errno = EINVAL;
    return S_ISDIR(about.st_mode) ? -1 : 0;
}
";

#[test]
fn a_tilde_in_the_prefix_is_the_home_folder() {
    let arguments = ["--dry-run", "install", "PREFIX=~/.local"];
    let planned = finish(command("make", &arguments).env("HOME", "/home/some one"), "").out;
    assert!(
        planned.contains("install -d '/home/some one/.local/bin'") && !planned.contains('~'),
        "{planned}"
    );
}

#[test]
fn tables_are_built_with_no_locks_and_no_syncing_of_folders() {
    let (folder, scratch) = (Folder::new(seven()), tempfile::tempdir().unwrap());
    let shim = scratch.path().join("shim.so");
    let mut compile = command("cc", &["-shared", "-fPIC", "-x", "c", "-", "-o"]);
    assert_eq!(finish(compile.arg(&shim), ODD_FILE_SYSTEM).status, 0);
    let build = || {
        finish(
            command(TAQUIN_PDB, &["build", "--pdb-dir", folder.name()]).env("LD_PRELOAD", &shim),
            "",
        )
    };
    // Neither of two builders at once can know of the other.
    let both = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(build)).map(|it| it.join().unwrap())
    });
    assert!(both.iter().all(|ran| ran.status == 0 && !ran.err.contains("waiting")), "{both:?}");
    folder.assert_good();
}

#[test]
fn a_fifo_in_a_table_s_place_or_the_lock_s_hangs_nothing() {
    let folder = Folder::new(seven());
    let lock = folder.root.path().join(".taquin-lock");
    assert!(Command::new("mkfifo").args([&folder.victim, &lock]).status().unwrap().success());
    folder.solve(&[]).complains(4, "is damaged and cannot be built");
    fs::remove_file(lock).unwrap();
    assert_eq!(folder.solve(&[]).first_words(), "52");
    folder.assert_good();
}

#[test]
fn a_new_cache_folder_is_private() {
    let home = tempfile::tempdir().unwrap();
    let mut first_run = after_shell("umask 022", TAQUIN, &["solve", NINE]);
    first_run
        .current_dir(home.path())
        .env("HOME", home.path())
        .env_remove("XDG_CACHE_HOME")
        .env_remove("TAQUIN_PDB_DIR");
    let _building = Running(first_run.spawn().unwrap());
    eventually(|| home.path().join(".cache/taquin").exists());
    assert_eq!(fs::metadata(home.path().join(".cache")).unwrap().mode() & 0o777, 0o700);
}
