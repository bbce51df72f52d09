use tpbench_machine::{Config, Machine, Model};

use crate::{guest, sabre, try_sabre};

#[test]
fn overrides_change_only_their_keys() {
    let base = Config::sabre().flattened();
    let changed = sabre(&[
        "l1d.ways=2",
        "l1d.ways = 8",
        "l2.policy=lru",
        "cpu.hz=1_000_000_000",
    ]);
    let changed = changed
        .flattened()
        .into_iter()
        .filter(|(key, value)| base[key] != *value);
    let changed: Vec<_> = changed
        .map(|(key, value)| format!("{key}={value}"))
        .collect();
    assert_eq!(
        changed,
        ["cpu.hz=1000000000", "l1d.ways=8", "l2.policy=lru"]
    );
}

#[test]
fn the_flattened_form_reads_back() {
    let config = sabre(&["noise.enabled=true", "btb.policy=random"]);
    let all: Vec<_> = config
        .flattened()
        .iter()
        .map(|(k, v)| format!("{k}={v}"))
        .collect();
    assert_eq!(Config::sabre_with(&all), Ok(config));
}

#[test]
fn errors_name_the_key_and_the_remedy() {
    for (setting, remedy) in [
        ("l1d.ways", "KEY=VALUE"),
        ("l3.ways=2", "main_tlb"),
        ("l1d.way=2", "bytes, policy, ways"),
        ("l1d.ways=0", "1 to 64"),
        ("l1d.ways=-1", "whole number"),
        ("l1d.bytes=32K", "no unit"),
        ("l1d.bytes=1000", "power of two"),
        ("l1d.bytes=99999999999", "smaller"),
        ("l2.ways=32", "1 to 16"),
        ("l2.policy=fifo", "round-robin"),
        ("noise.enabled=yes", "true or false"),
        ("noise.refresh_cycles=6240", "0 to 3120"),
        ("cache.line_bytes=48", "power of two"),
    ] {
        let message = try_sabre(&[setting]).unwrap_err().to_string();
        let key = setting.split('=').next().unwrap();
        assert!(
            message.contains(key) && message.contains(remedy),
            "{message}"
        );
    }
}

#[test]
fn every_accepted_extreme_runs() {
    let mut accepted = 0;
    for key in Config::sabre().flattened().keys() {
        for value in [
            0u64,
            1,
            3,
            64,
            1_000_000,
            1 << 20,
            u32::MAX.into(),
            i64::MAX as u64,
        ] {
            let setting = format!("{key}={value}");
            if let Ok(config) = try_sabre(&["noise.enabled=true", "bus.contention=true", &setting])
            {
                let mut machine = Machine::boot(&config, &guest::ticker(false), 1).unwrap();
                assert!(machine.run(20_000).is_ok(), "{setting}");
                accepted += 1;
            }
        }
    }
    assert!(accepted > 100, "{accepted}");
}

#[test]
fn boot_checks_fields_that_were_set_directly() {
    let mut config = Config::sabre();
    config.btb.ways = 0;
    let error = Machine::boot(&config, &guest::ticker(false), 1)
        .err()
        .unwrap();
    assert!(error.to_string().contains("btb.ways"));
}
