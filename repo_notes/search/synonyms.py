"""English words that users and notes swap for each other when they speak of software."""

from __future__ import annotations

# Each line is a group. A word may be in several. The stemmer does not know irregular forms, so
# those are listed too.
_GROUPS = """
crash panic die dies died dead abort blow explode segfault
hang hung freeze froze frozen stuck stall deadlock unresponsive block forever
slow lag sluggish latency delay ages performance
fail failure error exception raise throw threw thrown complain broke broken
vanish disappear gone lose lost missing drop wipe discard forget forgot forgotten
delete remove erase purge prune clear
ignore skip bypass miss effect nothing silently
stale outdated old obsolete cached
refresh reload reread update refetch
wrong incorrect bad invalid mismatch
twice double duplicate repeat again
order sequence sort reorder shuffle reverse
precedence priority win override beat
overwrite overwritten clobber replace
config configuration setting preference option
flag option switch argument parameter
folder directory dir
repo repository project codebase
start startup launch boot initialize init
quit exit shutdown close terminate kill stop
cancel abort interrupt
restart relaunch reopen
resume continue restore
enable activate
disable deactivate off
save store persist write wrote written
load read fetch download
send sent post emit deliver
receive arrive reach
show shown display render appear visible
hide hidden invisible
reject refuse deny decline forbid
allow permit approve permission approval
login signin auth authenticate authentication credential
conflict clash collide collision overlap
parallel concurrent race simultaneous
random flaky sometimes intermittent nondeterministic occasionally
limit cap maximum max quota
truncate cut partial incomplete half halfway
large big huge
empty blank
retry attempt
timeout deadline expire
popup dialog modal box prompt
key keyboard shortcut keybinding hotkey press
image picture photo screenshot
chat conversation session thread
message text prompt
reply response answer
notification alert notify announcement
search find found lookup
rename name
edit change modify
copy clone duplicate
warn warning
log logging
install setup
upgrade migrate migration
connect connection network
disconnect offline reconnect
cost price billing charge money
colour color theme
typo misspell misspelled mistype
run ran execute
build built compile
keep kept preserve retain
choose chose chosen pick select
"""
_SYNONYM_GROUPS = [line.split() for line in _GROUPS.strip().splitlines()]


def groups_like(words: list[str], prefix_length: int) -> list[list[str]]:
    """The groups of synonyms with a word that starts as one of `words` does.

    Only these can share a stem with one of `words`, so the rest need not be stemmed.
    """
    prefixes = {word[:prefix_length] for word in words}
    return [g for g in _SYNONYM_GROUPS if any(word[:prefix_length] in prefixes for word in g)]
