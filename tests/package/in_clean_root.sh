# Run by `scripts/test package` in a new debootstrap root, whose /tmp holds two releases of the package.
set -euo pipefail
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND" >&2' ERR
cd /tmp

settings=/etc/takens/takensd.toml
enabled=/etc/systemd/system/multi-user.target.wants/takensd.service

apt() { DEBIAN_FRONTEND=noninteractive apt-get -qq -o Dpkg::Use-Pty=0 --no-install-recommends "$@" >/dev/null; }

# No systemd runs here, so these run the unit's own command lines as it would.
unit_line() { sed -n "s/^$1=//p" /usr/lib/systemd/system/takensd.service; }
start() {
  STATE_DIRECTORY=/var/lib/takens $(unit_line ExecStart) --ingest ipc:///tmp/in --publish ipc:///tmp/out \
    --http 127.0.0.1:0 2>log &
  export MAINPID=$!
  await_log ready:
  http=$(sed -n 's/.*ready: .* http \([^,]*\),.*/\1/p' log)
}
await_log() { timeout 60 sh -c "until grep -qs '$1' log; do sleep 0.1; done"; }
stop() { kill "$MAINPID" && wait "$MAINPID" && rm log; }
send() { takens send - --stream wave --to ipc:///tmp/in --http "$http" --quiet; }
status() { takens status wave --http "$http" --json | tr -d ' \n'; }

echo "== Install, with only what it depends on"
apt update
apt install ./takens_*-1_*.deb
test -L $enabled
test -z "$(dpkg --verify takens)"
takens demo --seconds 5

echo "== The loader picks the numerics"
takensd --version
if ld.so --help | grep -q 'x86-64-v3 (supported'; then
  [[ $(ldd /usr/bin/takensd) == *takens/glibc-hwcaps/x86-64-v* ]]
  [[ $(GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX512F takensd --version) == *AVX2* ]]
  [[ $(GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2 takensd --version) != *AVX* ]]
fi

echo "== Change the settings, and reload"
start
sed -i 's/^#horizon = 32/horizon = 7/' $settings
cp $settings edited.toml
unit_line ExecReload | sh -e
await_log "reloaded the settings"
awk 'BEGIN { for (i = 0; i < 500; i++) print sin(i / 5) }' | send
stop

echo "== An upgrade keeps state and settings"
apt install ./takens_*-2_*.deb
[[ $(dpkg-query -W -f '${Version}' takens) == *-2 ]]
cmp $settings edited.toml
test -L $enabled
start
[[ $(status) == *'"origin":"500"'*'"horizon_steps":7'* ]]
stop

echo "== A service that was disabled stays so"
rm $enabled
apt reinstall ./takens_*-2_*.deb
test ! -L $enabled

echo "== The unit is sound"
apt install systemd man-db
test -z "$(systemd-analyze verify --recursive-errors=no takensd.service 2>&1)"
systemd-analyze security --offline=true --threshold=20 takensd.service | tail -n 1
man --where takens takens-send takensd

echo "== Removing keeps them too, and purging does not"
apt remove takens
test ! -e /usr/bin/takensd
cmp $settings edited.toml
test -s /var/lib/takens/state.db
apt purge takens
test ! -e /etc/takens
test ! -e /var/lib/takens
echo "The package passed."
