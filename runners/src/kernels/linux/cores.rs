//! Chooses the cores of the two domains from those that the probes may use.

use tpbench_datasets::{Error, Placement, Work};

use super::description::{Description, lists};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cores {
    pub probe: u32,
    /// Another physical core, and whether it shares the probe's last-level cache.
    other: Option<(u32, bool)>,
    /// Another thread of the probe's core.
    sibling: Option<u32>,
}

impl Cores {
    /// `probe` and `sender` are the user's choices, which may be cores that the kernel keeps free.
    pub fn choose(
        machine: &Description,
        probe: Option<u32>,
        sender: Option<u32>,
    ) -> Result<Self, Error> {
        let (allowed, usable) = (machine.cores("allowed"), machine.cores("usable"));
        // The first CPU tends to take the most interrupts.
        let Some(&usual) = allowed.get(1).or(allowed.first()) else {
            return Err(Error::target(
                "cannot tell which CPUs the probes may use",
                "allow sched_getaffinity and sched_setaffinity in the container",
            ));
        };
        let help = || format!("choose from {}", machine.kinds().join("; "));
        if let Some(core) = [probe, sender]
            .into_iter()
            .flatten()
            .find(|core| !usable.contains(core))
        {
            return Err(Error::usage(
                format!("the device has no core {core} that the probes may use"),
                help(),
            ));
        }
        let probe = probe.unwrap_or(usual);
        let of_probe = |file: &str| machine.of_core(probe, file);
        let siblings = of_probe("topology/thread_siblings_list").unwrap_or_default();
        let last_level = (0..)
            .map_while(|index| of_probe(&format!("cache/index{index}/shared_cpu_list")))
            .last();
        let mut cores = Self::among(&allowed, probe, siblings, last_level);
        if let Some(sender) = sender {
            cores.other = Self::among(&[sender], probe, siblings, last_level).other;
            if cores.other.is_none() {
                let message =
                    format!("`sender_core = {sender}` is the probe's core, or a thread of it");
                return Err(Error::usage(message, help()));
            }
        }
        Ok(cores)
    }

    /// Where the machine does not say who shares the last level, the measurement has to.
    fn among(allowed: &[u32], probe: u32, siblings: &str, last_level: Option<&str>) -> Self {
        let rest = allowed.iter().copied().filter(|&cpu| cpu != probe);
        let (threads, cores): (Vec<_>, Vec<_>) = rest.partition(|&cpu| lists(siblings, cpu));
        let cores = cores
            .into_iter()
            .map(|cpu| (cpu, last_level.is_none_or(|list| lists(list, cpu))));
        Self {
            probe,
            other: cores.min_by_key(|&(_, shares)| !shares),
            sibling: threads.first().copied(),
        }
    }

    pub fn all(&self) -> Vec<u32> {
        [Some(self.probe), self.other(), self.sibling]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Another physical core.
    pub fn other(&self) -> Option<u32> {
        self.other.map(|(core, _)| core)
    }

    /// The sender's core, or why there is none.
    pub fn for_sender(&self, work: &Work) -> Result<u32, &'static str> {
        match (work.placement(), self.other) {
            (Placement::SameCore, _) => Ok(self.probe),
            (Placement::SiblingThreads, _) => self.sibling.ok_or(
                "it needs two threads of one core (SMT), and this machine has none that this process may use",
            ),
            (Placement::SeparateCores, None) => Err(
                "it needs two cores, and this process may use only one; give the container or \
                 taskset a second core",
            ),
            (Placement::SeparateCores, Some((_, false))) if work.is_across_cores() => {
                Err("no other core that this process may use shares the probe's last-level cache")
            }
            (Placement::SeparateCores, Some((core, _))) => Ok(core),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::description::tests::described;
    use super::*;

    #[test]
    fn the_other_core_is_no_sibling_and_shares_the_last_level() {
        let cores = Cores::among(&[0, 1, 2, 3, 9], 1, "1,9", Some("1,3-5,9"));
        assert_eq!(
            cores,
            Cores {
                probe: 1,
                other: Some((3, true)),
                sibling: Some(9)
            }
        );
    }

    #[test]
    fn the_user_may_choose_isolated_cores() {
        let machine = described(&[("allowed", "0\n1"), ("usable", "0\n1\n4\n5")]);
        let choose =
            |probe, sender| Cores::choose(&machine, probe, sender).map(|cores| cores.all());
        assert_eq!(choose(None, None).unwrap(), [1, 0]);
        assert_eq!(choose(Some(4), Some(5)).unwrap(), [4, 5]);
        assert!(choose(Some(2), None).is_err() && choose(Some(4), Some(4)).is_err());
    }

    #[test]
    fn two_threads_are_not_two_cores() {
        let cores = Cores::among(&[0, 1], 1, "0-1", Some("0-1"));
        assert_eq!(
            cores,
            Cores {
                probe: 1,
                other: None,
                sibling: Some(0)
            }
        );
    }
}
