//! Each Splash-2-style program passes its own check, which fails without a run or after damage.

use std::process::Command;

const PROGRAMS: [&str; 6] = ["fft", "lu", "radix", "ocean", "barnes", "raytrace"];
/// The least that is supported, one that makes the FFT's matrix oblong, and a real cache's.
const CACHE_KIB: [usize; 3] = [16, 40, 256];

#[test]
fn checks_pass_right_answers_and_no_others() {
    let folder = tempfile::tempdir().unwrap();
    let driver = folder.path().join("driver");
    // Without -lm, so that a call into the maths library fails to link.
    let built = Command::new("cc")
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(["-std=gnu11", "-O2", "-Wall", "-Wextra", "-Werror"])
        .args(["-fno-math-errno", "-I.", "tests/splash/driver.c"])
        .args(PROGRAMS.map(|name| format!("workloads/splash/{name}.c")))
        .arg("-o")
        .arg(&driver)
        .output()
        .expect("cc should be installed");
    let complaint = String::from_utf8_lossy(&built.stderr);
    assert!(built.status.success(), "{complaint}");

    for name in PROGRAMS {
        for kib in CACHE_KIB {
            let ran = Command::new(&driver)
                .args([name, &(kib * 1024).to_string()])
                .output()
                .unwrap();
            let complaint = String::from_utf8_lossy(&ran.stderr);
            assert!(
                ran.status.success(),
                "{name} at {kib} KiB: {complaint}({})",
                ran.status
            );
        }
    }
}
