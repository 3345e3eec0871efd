//! A temporary folder to run commands in.

use crate::npy::Npy;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::time::SystemTime;
use std::{env, fs};

pub struct Folder(tempfile::TempDir);

fn binary() -> PathBuf {
    fs::canonicalize(env::var_os("VKSORT_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_vksort").into())).unwrap()
}

impl Folder {
    pub fn with(files: &[(&str, &Npy)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, array)| folder.write(name, &array.to_bytes(1)));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Npy {
        Npy::parse(&fs::read(self.path(name)).unwrap())
    }

    /// The size and time of every entry, and the bytes of small files.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, (u64, SystemTime, Option<Vec<u8>>)> {
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().unwrap();
            let bytes = (metadata.is_file() && metadata.len() < 4096).then(|| fs::read(entry.path()).unwrap());
            (entry.path(), (metadata.len(), metadata.modified().unwrap(), bytes))
        };
        self.0.path().read_dir().unwrap().map(Result::unwrap).map(describe).collect()
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(binary());
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    /// A program inherits the signals that its parent ignores, as a background job or `nohup` does. This one hears them.
    #[cfg(unix)]
    pub fn interruptible_command(&self, arguments: &str) -> Command {
        use std::os::unix::process::CommandExt;
        let mut command = self.command(arguments);
        // SAFETY: `signal` may be called between a fork and an exec.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                libc::signal(libc::SIGHUP, libc::SIG_DFL);
                Ok(())
            })
        };
        command
    }

    /// Runs in bash, where `vksort` is the program under test.
    #[cfg(unix)]
    pub fn script(&self, script: &str) -> Command {
        let mut command = Command::new("bash");
        command.current_dir(self.0.path()).env("VKSORT", binary());
        command.args(["-euo", "pipefail", "-c", &format!("vksort() {{ \"$VKSORT\" \"$@\"; }}; {script}")]);
        command
    }

    /// Returns what it printed to stdout.
    #[cfg(unix)]
    #[track_caller]
    pub fn script_succeeds(&self, script: &str) -> Vec<u8> {
        let output = self.script(script).output().unwrap();
        assert!(output.status.success(), "{script}: {}\n{}", output.status, text(&output.stderr));
        output.stdout
    }

    /// Returns what it printed to stdout and to stderr.
    #[track_caller]
    pub fn succeeds(&self, arguments: &str) -> (String, String) {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "vksort {arguments}: {}\n{}", output.status, text(&output.stderr));
        (text(&output.stdout), text(&output.stderr))
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &[&str]) -> Output {
        self.refuses_command(&mut self.command(arguments), words)
    }

    /// Expects an orderly failure that mentions all the words, and changes no file.
    #[track_caller]
    pub fn refuses_command(&self, command: &mut Command, words: &[&str]) -> Output {
        let before = self.snapshot();
        let output = command.output().unwrap();
        let message = text(&output.stderr);
        assert!(matches!(output.status.code(), Some(1 | 2)), "{command:?}: {}\n{message}", output.status);
        assert!(words.iter().all(|word| message.contains(word)), "{command:?} does not mention {words:?}:\n{message}");
        assert_eq!(self.snapshot(), before, "{command:?} changed the folder");
        output
    }
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
