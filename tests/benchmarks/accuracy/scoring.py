"""Findings judged against labelled episodes. docs/benchmarks.md defines the measures."""

from collections import Counter
from dataclasses import dataclass

from tests.benchmarks.accuracy.corpus import CONVERSATION_KINDS, LOOP_KINDS, SAID_DID_KINDS, Episode, Finding

GRACE_LINES = 12  # after an episode's end
FLAGS_PER_EPISODE = 2
INTERCHANGEABLE = {"repeat", "error-loop"}


@dataclass
class JudgedFlag:
    session: str
    finding: Finding
    true: bool = False
    named: bool = False


@dataclass
class JudgedEpisode:
    session: str
    label: Episode
    flags: int = 0
    named: bool = False


class Score:
    def __init__(self, labels, findings):
        """`findings` holds a list for the name of each labelled session."""
        self.flags = []
        self.clear_episodes = []
        self.notes = []  # as (session, finding)
        self.healthy = [label.session for label in labels if not label.episodes]
        for label in labels:
            self._judge(label, findings[label.session])

    def _judge(self, label, findings):
        episodes = [JudgedEpisode(label.session, episode) for episode in label.episodes]
        self.clear_episodes += [episode for episode in episodes if episode.label.strength == "clear"]
        for finding in sorted(findings, key=lambda finding: finding.line):
            if not finding.is_flag:
                self.notes.append((label.session, finding))
                continue
            flag = JudgedFlag(label.session, finding)
            self.flags.append(flag)
            for episode in episodes:
                if episode.flags < FLAGS_PER_EPISODE and _belongs_to(finding, episode.label):
                    episode.flags += 1
                    flag.true = True
                    if _has_right_name(finding, episode.label):
                        flag.named = episode.named = True

    def counts(self, kind):
        flags = [flag for flag in self.flags if flag.finding.signal == kind]
        episodes = [episode for episode in self.clear_episodes if episode.label.kind == kind]
        return {
            "flags": len(flags),
            "true": len([flag for flag in flags if flag.true]),
            "rightly named": len([flag for flag in flags if flag.named]),
            "clear episodes": len(episodes),
            "caught": len([episode for episode in episodes if episode.flags]),
            "by name": len([episode for episode in episodes if episode.named]),
        }

    def measures(self):
        """Each as (part, whole)."""
        every, said_did = self._total(LOOP_KINDS + CONVERSATION_KINDS), self._total(SAID_DID_KINDS)
        alarms = [flag for flag in self.flags if flag.finding.severity == "alarm"]
        quiet = set(self.healthy) - {flag.session for flag in self.flags}
        return {
            "precision": (every["true"], every["flags"]),
            "recall": (every["caught"], every["clear episodes"]),
            "named precision": (every["rightly named"], every["flags"]),
            "alarm precision": (len([flag for flag in alarms if flag.true]), len(alarms)),
            "said/did precision": (said_did["rightly named"], said_did["flags"]),
            "said/did recall": (said_did["by name"], said_did["clear episodes"]),
            "healthy left quiet": (len(quiet), len(self.healthy)),
        }

    def verdicts(self):
        """Every finding as (session, finding, "true", "false" or "note")."""
        flags = [(flag.session, flag.finding, "true" if flag.true else "false") for flag in self.flags]
        return flags + [(session, finding, "note") for session, finding in self.notes]

    def _total(self, kinds):
        total = Counter()
        for kind in kinds:
            total.update(self.counts(kind))
        return total


def only_in(score, other):
    """The verdicts that `other` lacks. A finding whose message alone differs is the same finding."""
    unmatched = Counter(_identity(session, finding) for session, finding, _ in other.verdicts())
    for session, finding, verdict in score.verdicts():
        identity = _identity(session, finding)
        if unmatched[identity]:
            unmatched[identity] -= 1
        else:
            yield session, finding, verdict


def _identity(session, finding):
    return session, finding.signal, finding.line, finding.severity


def _belongs_to(flag, episode):
    family = LOOP_KINDS if flag.signal in LOOP_KINDS else CONVERSATION_KINDS
    return episode.first <= flag.line <= episode.last + GRACE_LINES and not episode.kinds.isdisjoint(family)


def _has_right_name(flag, episode):
    return flag.signal in episode.kinds or {flag.signal, episode.kind} == INTERCHANGEABLE
