#!/bin/sh
# Installs Tandem for this user: the program, its menu entry and icon, tandem:// links, and completion for bash.
# With --remove, takes them away again. Settings and recordings are left alone.
set -eu
here=$(dirname "$0")
data=${XDG_DATA_HOME:-$HOME/.local/share}
program=$HOME/.local/bin/tandem
entry=$data/applications/tandem.desktop
icon=$data/icons/hicolor/256x256/apps/tandem.png
completion=$data/bash-completion/completions/tandem

# A desktop finds the program for a link in a cache of the entries, if it has this tool to make one.
refresh() { update-desktop-database "$data/applications" 2>/dev/null || true; }

case ${1-} in
"") ;;
--remove)
	rm -f "$program" "$entry" "$icon" "$completion"
	refresh
	echo "Removed Tandem."
	exit
	;;
*)
	echo "usage: $0 [--remove]" >&2
	exit 2
	;;
esac

install -D -m 755 "$here/tandem" "$program"
install -D -m 644 "$here/tandem.png" "$icon"
mkdir -p "$(dirname "$entry")" "$(dirname "$completion")"
# Without a full desktop, xdg-open takes quotes for part of the path.
case $program in
*[!A-Za-z0-9/._-]*) quoted=\"$program\" ;;
*) quoted=$program ;;
esac
# A desktop may not have ~/.local/bin on its PATH.
{
	grep -v '^Exec=' "$here/tandem.desktop"
	printf 'Exec=env TANDEM_DESKTOP=1 %s -- %%u\n' "$quoted"
} >"$entry"
refresh
"$program" completion bash >"$completion"
echo "Installed $program. Tandem is now in your applications menu."
# A tar file cannot recommend packages.
for language in ar zh-cn und-zsye; do
	if command -v fc-list >/dev/null && [ -z "$(fc-list ":lang=$language")" ]; then
		echo "To see every script and emoji, install the Noto fonts. On Debian: fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji."
		break
	fi
done
