//! `warpwise run`: a whole CUDA program, under the checker.

mod options;

pub use options::{HELP, Options};

cfg_select! {
    all(target_os = "linux", target_arch = "x86_64", target_env = "gnu") => {
        pub use linux::run;
    }
    _ => {
        pub fn run(_: &Options) -> std::process::ExitCode {
            crate::message::tell("`run` needs Linux with glibc on x86-64; `check` works anywhere");
            crate::findings::COULD_NOT_CHECK.into()
        }
    }
}

#[cfg(all(target_os = "linux", target_arch = "x86_64", target_env = "gnu"))]
mod linux;
