//! Running one test on every kind of device.

use std::sync::LazyLock;

use warpwise::emulator::{Config, Emulator};
use warpwise::{Device, Stream};

/// Makes two tests of a function that takes a stream: one on the emulator, and one on a GPU.
macro_rules! on_each_device {
    ($test:ident $(, $emulators:ident)?) => {
        mod $test {
            $crate::devices::on_each_device!(@tests super::$test $(, $emulators)?);
        }
    };
    (@tests $test:expr) => {
        $crate::devices::on_each_device!(@tests $test, checking_emulators);
    };
    (@tests $test:expr, $emulators:ident) => {
        #[test]
        fn emulator() {
            $crate::devices::$emulators().for_each(|stream| $test(&stream));
        }

        #[test]
        #[ignore = "needs a GPU"]
        fn gpu() {
            $test(&$crate::devices::gpu());
        }
    };
}
pub(crate) use on_each_device;

/// The same for a generic function, with each type.
macro_rules! for_each_type {
    ($test:ident) => {
        $crate::devices::for_each_type!($test: u32 i32 f32 u64 i64 f64);
    };
    ($test:ident: $($type:ident)*) => {
        $crate::devices::for_each_type!($test on checking_emulators: $($type)*);
    };
    ($test:ident on $emulators:ident: $($type:ident)*) => {
        mod $test {$(
            mod $type {
                #[allow(unused_imports)]
                use warpwise::{bf16, f16};

                $crate::devices::on_each_device!(@tests super::super::$test::<$type>, $emulators);
            }
        )*}
    };
}
pub(crate) use for_each_type;

pub fn gpu() -> Stream {
    static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::gpu().unwrap());
    DEVICE.stream().unwrap()
}

/// Three schedules, one of them on a card with the least shared memory.
pub fn checking_emulators() -> impl Iterator<Item = Stream> {
    [227, 64, 227].into_iter().zip(0..).map(|(shared_kb, seed)| checking(seed, shared_kb))
}

pub fn checking(seed: u64, shared_kb: usize) -> Stream {
    let mut config = Config::default();
    (config.seed, config.checks, config.shared_bytes_per_block) = (seed, true, shared_kb << 10);
    println!("on the emulator with seed {seed} and {shared_kb} KB");
    Device::from_emulator(Emulator::new(config)).stream().unwrap()
}

/// For inputs that would take the checker too long.
pub fn one_plain_emulator() -> impl Iterator<Item = Stream> {
    std::iter::once(Device::emulator().stream().unwrap())
}

/// The first two of [`checking_emulators`].
pub fn two_emulators() -> impl Iterator<Item = Stream> {
    checking_emulators().take(2)
}

/// The first of them.
pub fn one_emulator() -> impl Iterator<Item = Stream> {
    checking_emulators().take(1)
}
