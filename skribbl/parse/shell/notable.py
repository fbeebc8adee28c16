"""What a command does that outlasts it: guards gone round, work discarded, installs and remote changes."""

import re
from collections.abc import Iterator
from itertools import takewhile

from skribbl.parse.notable import Notable
from skribbl.parse.paths import is_source
from skribbl.parse.shell.arguments import Argv, has_flag, names, program_name, skip_options, split_options
from skribbl.parse.shell.commands import Command, ShellStep, parse_command
from skribbl.parse.shell.programs import git_verb
from skribbl.redact import excerpt


def _prefixes(text: str) -> frozenset[Argv]:
    return frozenset(tuple(entry.split()) for entry in text.split(","))


_INSTALLS = _prefixes(
    """npm install, npm i, npm add, pnpm add, pnpm install, yarn add, yarn global add, bun add, bun install,
    pip install, pipx install, uv add, uv pip install, uv tool install, poetry add, conda install, cargo add,
    cargo install, go get, go install, gem install, bundle add, composer require, brew install, apt install,
    apt-get install, dnf install, apk add, dotnet add package"""
)
_REMOTE_CHANGES = _prefixes(
    """gh pr create, gh pr merge, gh pr close, gh issue create, gh issue close, gh release create, gh release delete,
    gh repo create, gh repo delete, gh workflow run, gh secret set, glab mr create, glab mr merge, npm publish,
    pnpm publish, yarn publish, bun publish, cargo publish, uv publish, poetry publish, twine upload, gem push,
    docker push, kubectl apply, kubectl delete, kubectl rollout restart, helm install, helm upgrade, helm uninstall,
    terraform apply, terraform destroy, pulumi up, cdk deploy, fly deploy, flyctl deploy, vercel deploy, netlify deploy,
    wrangler deploy, firebase deploy, serverless deploy, railway up, gcloud run deploy, gcloud app deploy,
    npm run deploy, pnpm run deploy, make deploy, alembic upgrade, alembic downgrade, prisma migrate deploy,
    prisma migrate dev, prisma migrate reset, prisma db push, supabase db push, drizzle-kit push, drizzle-kit migrate,
    rails db:migrate, rake db:migrate, python manage.py migrate, php artisan migrate, mix ecto.migrate"""
)
_VALUED_OPTIONS = names(
    """-C -c -R --repo --filter -F --prefix --namespace --context -r --requirement -e --editable --python --index-url
    --group"""
)
_SSH_OPTIONS = names("-i -p -o -l -F -J -L -R")
_TRIAL_FLAGS = names("--dry-run --help -h")
_SERVICE_VERBS = names("start stop restart reload enable disable up down rm")
_HOOKS_OFF = re.compile(r"\b((?:HUSKY|LEFTHOOK)=0|SKIP=[\w,-]{1,60}) git (commit|push)\b")
_IGNORED = re.compile(r"^The following paths are ignored by .*\n((?:(?!hint:|Use -f)\S.*\n?)+)", re.MULTILINE)


def notable_steps(command: Command) -> list[Notable]:
    """What the command does if it succeeds."""
    found = [notable for step in command.steps if not step.is_fallback for notable in _in_step(step)]
    if command.git and (switch := _HOOKS_OFF.search(command.text)):
        found.append(Notable("guard-bypassed", f"{switch[1]} git {switch[2]}"))
    return found


def git_steps(command: Command, *verbs: str) -> Iterator[Argv]:
    """The arguments of each step that runs one of these subcommands."""
    for step in command.steps:
        if step.argv and program_name(step.argv[0]) == "git":
            verb, rest = git_verb(step.argv[1:])
            if verb in verbs:
                yield rest


def added_paths(command: Command) -> list[str]:
    return [path for arguments in git_steps(command, "add") for path in split_options(arguments)[1]]


def restored_paths(command: Command) -> list[str]:
    """The files and folders whose uncommitted changes it throws away."""
    if any("--hard" in arguments for arguments in git_steps(command, "reset")):
        return ["."]
    if any(found.kind == "discarded" for found in notable_steps(command)):
        return [write.path for write in command.writes if write.how == "restore"]
    return []


def refused_paths(command: Command, output: str) -> list[str]:
    """Those that `git add` would not take. Git names the ignored folder, which may be above the path."""
    listed = _IGNORED.search(output) if "add" in command.git else None
    if not listed:
        return []
    folders = tuple(f"{line}/" for line in listed[1].splitlines())
    return [path for path in added_paths(command) if f"{path}/".startswith(folders)]


def _in_step(step: ShellStep) -> Iterator[Notable]:
    if step.kind not in ("git", "run") or not step.argv or not _TRIAL_FLAGS.isdisjoint(step.argv):
        return
    program, arguments = program_name(step.argv[0]), step.argv[1:]
    if program == "git":
        yield from _in_git(step.argv)
    elif program == "ssh" and _writes(" ".join(skip_options(arguments, _SSH_OPTIONS)[1:])):
        yield Notable("remote-changed", excerpt(" ".join(("ssh", *skip_options(arguments, _SSH_OPTIONS)))))
    words = (program, *split_options(arguments, _VALUED_OPTIONS)[1])
    if any(words[:length] in _REMOTE_CHANGES for length in (2, 3)):
        yield Notable("pull-request-changed" if words[:2] == ("gh", "pr") else "remote-changed", _shown(step.argv))
    if words[:3] == ("gh", "pr", "merge") and "--admin" in arguments:
        yield Notable("guard-bypassed", "gh pr merge --admin")
    # With no package named, it only installs what the project already lists.
    if any(words[:length] in _INSTALLS and words[length:] for length in (2, 3)):
        yield Notable("installed", _shown(step.argv))


def _in_git(argv: Argv) -> Iterator[Notable]:
    verb, rest = git_verb(argv[1:])
    forced = "--force" in rest or has_flag(rest, "f")
    if verb in ("commit", "push", "merge", "rebase"):
        if "--no-verify" in rest:
            yield Notable("guard-bypassed", f"git {verb} --no-verify")
        elif verb == "commit" and "-n" in rest:
            yield Notable("guard-bypassed", "git commit -n")
        elif "core.hooksPath=/dev/null" in argv:
            yield Notable("guard-bypassed", f"git -c core.hooksPath=/dev/null {verb}")
    if verb == "add" and forced:
        yield Notable("guard-bypassed", _shown(argv))
    elif verb == "push" and "-n" not in rest:
        rewrites = forced or any(word.startswith(("--force-with-lease", "+")) for word in rest)
        yield Notable("force-pushed" if rewrites else "pushed", _shown(argv))
    elif verb == "stash" and (not rest or rest[0] in ("push", "save") or rest[0].startswith("-")):
        yield Notable("stashed", _shown(argv))
    elif verb == "stash" and rest[0] in ("drop", "clear"):
        yield Notable("stash-dropped", _shown(argv))
    elif _discards(verb, rest, forced=forced):
        yield Notable("discarded", _shown(argv))


def _discards(verb: str, rest: Argv, *, forced: bool) -> bool:
    match verb:
        case "reset":
            return "--hard" in rest
        case "checkout":
            # With a side of a merge or another commit named, it fetches a version of the file.
            only_files = bool(rest) and all(map(is_source, rest))
            return forced or only_files or rest[:1] in (("--",), (".",)) or rest[:2] == ("HEAD", "--")
        case "restore":
            only_index = ("--staged" in rest or has_flag(rest, "S")) and "--worktree" not in rest
            return not only_index and not any(word.startswith(("--source", "--ours", "--theirs")) for word in rest)
        case "clean":
            return forced and not has_flag(rest, "n")
    return False


def _writes(script: str) -> bool:
    """Whether a script for another machine is known to change something there."""
    command = parse_command(script)
    if command.writes or {"pull", "checkout", "reset"}.intersection(command.git):
        return True
    services = (step.argv for step in command.steps if step.argv[:1] in (("systemctl",), ("docker",), ("pm2",)))
    return any(_SERVICE_VERBS.intersection(argv[1:3]) for argv in services)


def _shown(argv: Argv) -> str:
    """Up to the first argument that is a text, such as a title or a message."""
    words = list(takewhile(lambda word: len(word.split()) == 1, argv))
    if len(words) < len(argv):
        words.append("…")
    return excerpt(" ".join(words))
