"""How often findings are right, on a folder of labelled sessions. See docs/benchmarks.md."""

from pathlib import Path

import click
import msgspec

from skribbl.errors import SkribblError, trouble_with
from skribbl.text import clip
from tests.benchmarks.accuracy.corpus import KINDS, Finding, find, is_backdated, load_json, read_labels, read_transcript
from tests.benchmarks.accuracy.scoring import Score, only_in

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--split", metavar="NAME", help="Only the sessions of this split.")
@click.option("--save", type=FILE, help="Save the findings, for a later --against.")
@click.option("--against", type=FILE, help="List the findings added and removed since this file was saved.")
@click.option("--backdating", is_flag=True, help="Also cut each session at each flag, to see that it is raised there.")
@click.option("-v", "--verbose", is_flag=True, help="List each false, misnamed or backdated flag and missed episode.")
def main(folder, split, save, against, backdating, verbose):
    """Score skribbl's findings on the labelled sessions in FOLDER."""
    try:
        labels = read_labels(folder, split)
        earlier = load_earlier(against, labels) if against else None
        findings, backdated = analyse(folder, labels, backdating)
        if save:
            save_findings(save, findings)
    except SkribblError as error:
        raise click.ClickException(str(error)) from None
    score = Score(labels, findings)
    if verbose:
        print_mistakes(score, backdated)
    if earlier:
        print_changes(score, earlier)
    print_counts(score)
    print_measures(score, earlier)
    if backdating:
        print(f"{'backdated':20}{len(backdated)}")


def analyse(folder, labels, backdating):
    findings, backdated = {}, []
    for label in labels:
        session = label.session
        transcript = read_transcript(folder, session)
        findings[session] = find(session, transcript)
        if backdating:
            flags = [finding for finding in findings[session] if finding.is_flag]
            backdated += [(session, flag) for flag in flags if is_backdated(session, transcript, flag)]
    return findings, backdated


def save_findings(path, findings):
    try:
        path.write_bytes(msgspec.json.format(msgspec.json.encode(findings)))
    except OSError as error:
        raise SkribblError(trouble_with(path, error)) from None


def load_earlier(path, labels):
    findings = load_json(path, dict[str, list[Finding]])
    for label in labels:
        if label.session not in findings:
            raise SkribblError(f"{path}: was saved without the session {label.session}")
    return Score(labels, findings)


def describe(session, finding):
    return f"{session}:{finding.line} {finding.signal} ({finding.severity}): {clip(finding.message, 140)}"


def print_mistakes(score, backdated):
    for flag in score.flags:
        if not flag.named:
            print("misnamed" if flag.true else "false", describe(flag.session, flag.finding))
    for session, finding in backdated:
        print("backdated", describe(session, finding))
    for episode in score.clear_episodes:
        if not episode.flags:
            label = episode.label
            print(f"missed {episode.session}:{label.first}-{label.last} {label.kind}: {label.what}")
    print()


def print_changes(score, earlier):
    added, removed = list(only_in(score, earlier)), list(only_in(earlier, score))
    for sign, changes in (("+", added), ("-", removed)):
        for session, finding, verdict in changes:
            print(f"{sign} {verdict:5} {describe(session, finding)}")
    print(f"{len(added)} added, {len(removed)} removed\n")


def print_counts(score):
    rows = {kind: score.counts(kind) for kind in sorted(KINDS)}
    print(f"{'signal':20}" + "  ".join(rows[KINDS[0]]))
    for kind, counts in rows.items():
        print(f"{kind:20}" + "  ".join(f"{count:{len(heading)}}" for heading, count in counts.items()))
    print()


def print_measures(score, earlier):
    for name, measure in score.measures().items():
        was = f", was {ratio(*earlier.measures()[name])}" if earlier else ""
        print(f"{name:20}{ratio(*measure)}{was}")
    print(f"{'notes':20}{len(score.notes)}")


def ratio(part, whole):
    return f"{part / whole:.3f} ({part}/{whole})" if whole else "unknown (0/0)"


if __name__ == "__main__":
    main()
