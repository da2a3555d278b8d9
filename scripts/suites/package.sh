# scripts/test package: the Debian package in a clean root, and the Python client in a clean environment.
# Needs root or sudo, and the machine's Debian mirror and Python index.

install_packages debootstrap
build build

work=$(mktemp -d)
clean=$work/root
sudo=()
[ "$(id -u)" -eq 0 ] || sudo=(sudo)
trap '"${sudo[@]}" rm -rf --one-file-system "$work"' EXIT

echo "The Python client, from this repository's last commit, with no compiler" >&2
/usr/bin/python3 -m venv "$work/venv"
CC=false CXX=false "$work/venv/bin/pip" install --quiet "git+file://$root"
(cd "$work" && venv/bin/python -c 'import takens; print(takens.Forecast(stream="installed"))')

for release in 1 2; do
  cpack --config build/CPackConfig.cmake -G DEB -B "$work/packages" -D CPACK_DEBIAN_PACKAGE_RELEASE=$release >&2
done

codename=$(source /etc/os-release && echo "$VERSION_CODENAME")
mirror=$(apt-get indextargets --format '$(REPO_URI)' "Release: $codename" 'Component: main' | sed -n 1p)
if [ -z "$mirror" ]; then
  echo "scripts/test: apt knows no mirror for $codename; run apt-get update" >&2
  exit 1
fi
echo "A clean $codename root" >&2
"${sudo[@]}" debootstrap --variant=minbase "$codename" "$clean" "$mirror" >"$work/debootstrap.log" ||
  { tail "$work/debootstrap.log" >&2 && exit 1; }
"${sudo[@]}" cp /etc/hosts "$clean/etc/"
"${sudo[@]}" cp "$work"/packages/*.deb tests/package/in_clean_root.sh "$clean/tmp/"

# Its mounts and processes end with the namespaces.
"${sudo[@]}" unshare --fork --pid --mount-proc --root "$clean" \
  env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root bash /tmp/in_clean_root.sh
