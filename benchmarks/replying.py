"""The replying paper's Table 1, on any corpus. Start it with benchmarks/replying."""

from systems import PLAIN_WRITER, evaluated, parse_arguments, table, trained

NETWORK = f"{PLAIN_WRITER} --encoder lstm"
AS_WRITTEN = f"{NETWORK} --kl-floor 0 --topic-scale 1 --bag-weight 0 --blind-share 0"
SYSTEMS = {
    "S2S, greedy": f"--model s2s {NETWORK}",
    "LV-S2S, p(ν)": f"--model lv-s2s {AS_WRITTEN} --prior fixed",
    "LV-S2S, p(ν∣u)": f"--model lv-s2s {AS_WRITTEN}",
    "LV-S2S, p(ν∣u), +A": f"--model lv-s2s {AS_WRITTEN} --kl-annealing",
    "LTCM, p(θ)": f"--model ltcm {AS_WRITTEN} --stop-count 300 --prior fixed",
    "LTCM, p(θ∣u)": f"--model ltcm {AS_WRITTEN} --stop-count 300",
    "LTCM, p(θ∣u), +V": f"--model ltcm {AS_WRITTEN} --stop-count 500",
    "LTCM, our defaults": "--model ltcm --max-terms 5000",
}
COLUMNS = [
    "perplexity",
    "bound",
    "kl",
    "unique",
    "unique_thresholded",
    "distinct_thresholded",
    "zipf",
]


def main() -> None:
    arguments = parse_arguments(__doc__)
    models = [trained(flags, arguments) for flags in SYSTEMS.values()]
    call = "--test", arguments.test, "--protocol", "replies"
    chance, *greedy = (row["metrics"] for row in evaluated(*models, *call))
    sampled = evaluated(models[0], *call, "--decoding", "sample")[1]["metrics"]
    rows = {"chance": chance, "S2S, sample": sampled} | dict(zip(SYSTEMS, greedy, strict=True))
    (arguments.folder / "table-1.md").write_text(table(COLUMNS, rows), encoding="utf-8")
    print(table(COLUMNS, rows))


if __name__ == "__main__":
    main()
