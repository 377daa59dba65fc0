"""Prints the results of `benchmarks.detectors` as a Markdown table, and draws accuracy against CPU time.

    python -m benchmarks.detector_plot docs/accuracy.svg [--results FILE] [--split val]

A mark is the mean of a budget's seeds, and its bar their range. Of two runs with the same seed, the later counts.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import matplotlib as mpl
from matplotlib.figure import Figure

from benchmarks.peers import yolo

NAMES = {"flawline": "Flawline", "yolo": f"{yolo.NAME} from scratch", "neu-det": "NEU-DET", "deeppcb": "DeepPCB"}
STYLES = {"flawline": ("#1c6fc4", "o"), "yolo": ("#d9600f", "s")}
METRICS = {"map50": "mAP50", "map50_95": "mAP50-95"}
GREY = "#5f6770"
BACKING = {"color": "white", "pad": 0}  # of a figure that a line may cross
# Others' figures, from weights pretrained on COCO, each on a split of its own.
PUBLISHED = {
    "neu-det": {"name": "YOLO26n", "map50": 0.742, "map50_95": 0.397},  # GitHub: kookdohyun-blip/neu-det-yolo26n-web
    "deeppcb": {"name": "YOLO11s", "map50": 0.951},
}


def read(path: Path, split: str) -> dict:
    """By task, then by tool and variant: each budget's runs."""
    runs = (json.loads(line) for line in path.read_text(encoding="utf-8").splitlines())
    latest = {(r["tool"], r["variant"], r["minutes"], r["seed"], r["task"]): r for r in runs if r["split"] == split}
    tasks = {run["task"]: defaultdict(lambda: defaultdict(list)) for run in latest.values()}
    for (tool, variant, minutes, _, task), run in sorted(latest.items()):
        tasks[task][tool, variant][minutes].append(run)
    return tasks


def mean(runs: list[dict], key: str) -> float:
    return fmean(run[key] for run in runs)


def title(tool: str, variant: str) -> str:
    return ", ".join(filter(None, (NAMES[tool], variant)))


def draw_panel(axes, task: str, series: dict, metric: str) -> None:
    for (tool, variant), budgets in series.items():
        colour, marker = STYLES[tool]
        minutes = [mean(runs, "cpu_s") / 60 for runs in budgets.values()]
        scores = [mean(runs, metric) for runs in budgets.values()]
        axes.plot(minutes, scores, ":" if variant else "-", color=colour, marker=marker, label=title(tool, variant))
        for x, y, runs in zip(minutes, scores, budgets.values(), strict=True):
            axes.vlines(x, min(run[metric] for run in runs), max(run[metric] for run in runs), color=colour)
            axes.annotate(
                f"{y:.2f}", (x, y), (0, 7), textcoords="offset points", ha="center", color=colour, bbox=BACKING
            )
    if level := PUBLISHED.get(task, {}).get(metric):
        axes.axhline(level, color=GREY, linestyle="--", linewidth=1, label="Pretrained YOLO: published, not run here")
        note = f"{PUBLISHED[task]['name']}, published: {level:.3f}"
        axes.annotate(
            note, (1, level), (0, -12), xycoords=("axes fraction", "data"), textcoords="offset points", ha="right"
        )
    axes.set(xlim=(0, axes.get_xlim()[1] * 1.08), ylim=(0, 1.08), ylabel=METRICS[metric])
    axes.set_xlabel("CPU minutes of training")
    axes.grid(axis="y", color="#e6e8eb")
    axes.spines[["top", "right"]].set_visible(False)


def draw(tasks: dict, split: str, picture: Path) -> None:
    greys = dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), GREY)
    with mpl.rc_context(greys | {"font.size": 9, "svg.hashsalt": "flawline", "axes.titleweight": "bold"}):
        figure, legend = Figure((9, 3.1 * len(tasks) + 0.4), layout="constrained"), {}
        for row, (task, series) in zip(figure.subplots(len(tasks), 2, squeeze=False), tasks.items(), strict=True):
            for axes, metric in zip(row, METRICS, strict=True):
                draw_panel(axes, task, series, metric)
                axes.set_title(f"{NAMES.get(task, task)}, {split} {METRICS[metric]}", loc="left")
                legend |= {line.get_label(): line for line in axes.get_legend_handles_labels()[0]}
        figure.legend(legend.values(), legend, loc="outside lower center", ncols=3, frameon=False)
        figure.savefig(picture, dpi=130, metadata={"Date": None})


def print_table(tasks: dict) -> None:
    print(
        "| Task | Tool | Minutes | Seeds | mAP50 | mAP50-95 | Seconds | CPU seconds | Peak MB |",
        "|---" * 9,
        sep="\n",
        end="|\n",
    )
    for task, series in tasks.items():
        for key, budgets in series.items():
            for minutes, runs in budgets.items():
                scores = (f"{mean(runs, metric):.3f}" for metric in METRICS)
                costs = (f"{mean(runs, cost):,.0f}" for cost in ("wall_s", "cpu_s"))
                peak = f"{max(run['peak_mb'] for run in runs):,}"
                cells = NAMES.get(task, task), title(*key), f"{minutes:g}", str(len(runs)), *scores, *costs, peak
                print(f"| {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("picture", type=Path, help="an SVG or PNG file")
    parser.add_argument("--results", type=Path, default=Path(__file__).with_name("detectors.jsonl"))
    parser.add_argument("--split", choices=("val", "test"), default="test")
    options = parser.parse_args()
    tasks = read(options.results, options.split) or parser.error(f"no run was scored on {options.split}")
    print_table(tasks)
    draw(tasks, options.split, options.picture)


if __name__ == "__main__":
    main()
