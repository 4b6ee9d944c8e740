"""One small adapter for each agent host."""

from earned.hosts.adapters.base import Host
from earned.hosts.adapters.claude import Claude
from earned.hosts.adapters.codex import Codex
from earned.hosts.adapters.copilot import Copilot
from earned.hosts.adapters.cursor import Cursor
from earned.hosts.adapters.gemini import Gemini
from earned.hosts.adapters.opencode import OpenCode

HOSTS: dict[str, Host] = {
    host.name: host for host in (Claude(), Codex(), Gemini(), OpenCode(), Copilot(), Cursor())
}
GIT = "git"
