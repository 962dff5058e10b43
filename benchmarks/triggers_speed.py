"""``triggers`` on logs of growing size, beside simulating each log."""

from functools import partial

from benchmarks.timing import cpu_seconds, hardware, print_header, print_row
from graphtide.states import triggers
from verification.alarm_logs import Setting, simulate


def main() -> None:
    print(hardware())
    print_header("Types", "Devices", "Alarms", "CPU", "In simulations")
    for types, devices, roots in ((20, 50, 20_000), (60, 500, 150_000)):
        setting = Setting(types, devices, triggers=2 * types, roots=roots, rough=True)
        log, net, *_ = simulate(setting, 1)
        peer = cpu_seconds(partial(simulate, setting, 1))
        ours = cpu_seconds(partial(triggers, log, net), repeats=1)
        print_row(
            [str(types), str(devices), f"{len(log.time):,}", f"{ours:.1f} s", f"{ours / peer:,.0f}"]
        )


if __name__ == "__main__":
    main()
