# Sourced by the scripts: installs what is missing, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cd "$root"

# Debian 12's default Boost predates C++20 and Boost.JSON; later releases need no version.
boost=$([ "$(cut -d. -f1 /etc/debian_version)" = 12 ] && echo 1.81 || true)

build_packages=(
  ccache cmake dpkg-dev file g++ ninja-build pkg-config python3 tzdata
  cppzmq-dev "libboost$boost-dev" "libboost-json$boost-dev" "libboost-url$boost-dev"
  libcctz-dev libcli11-dev libcsv-dev libeigen3-dev
  libcurl4-openssl-dev libfmt-dev libprotobuf-dev libspdlog-dev libsqlite3-dev libsystemd-dev libtomlplusplus-dev libxxhash-dev
  libjs-dygraphs libmosquitto-dev librdkafka-dev libzmq3-dev protobuf-compiler
)
test_packages=(
  fish git libgmock-dev libgtest-dev man-db mosquitto mosquitto-clients openssl
  python3-venv strace systemd zsh chromium fonts-liberation
)

# Lets checkouts in different folders share compiled objects.
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1

as_root() {
  if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

install_packages() {
  local package missing=()
  for package; do
    [ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -eq 0 ] && return
  echo "Installing missing packages: ${missing[*]}" >&2
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

# install_requirements FILE VIRTUAL_ENVIRONMENT
install_requirements() {
  cmp -s "$1" "$2/requirements.txt" && return
  echo "Installing $1 into $2" >&2
  /usr/bin/python3 -m venv "$2"
  "$2/bin/pip" install --quiet --requirement "$1" >&2
  cp "$1" "$2/requirements.txt"
}

install_python_tools() {
  install_requirements tests/requirements.txt .venv
}

# unpack_program PACKAGE PROGRAM
# For a package whose installation would start a server.
unpack_program() {
  [ -x ".venv/bin/$2" ] && return
  echo "Unpacking $2 into .venv" >&2
  local scratch
  scratch=$(mktemp -d)
  as_root apt-get update -qq >&2
  (cd "$scratch" && apt-get download -qq "$1" >&2)
  dpkg-deb --fsys-tarfile "$scratch"/*.deb | tar -x -C .venv/ --strip-components=2 "./usr/bin/$2"
  rm -r "$scratch"
}

kafka_jars=$root/build/kafka-broker

install_kafka() {
  install_packages maven  # It brings Java.
  cmp -s tests/kafka/pom.xml "$kafka_jars/pom.xml" && return
  echo "Fetching Apache Kafka into $kafka_jars" >&2
  rm -rf "$kafka_jars"
  mvn --batch-mode --quiet --file tests/kafka/pom.xml -DoutputDirectory="$kafka_jars" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies >&2
  cp tests/kafka/pom.xml "$kafka_jars/"
}

# One job for each core, but no more than one for each 1.5 GiB of available memory.
job_count() {
  awk -v cores="$(nproc)" '/^MemAvailable/ { n = int($2 / 1572864); print (n < 1 ? 1 : n > cores ? cores : n) }' \
    /proc/meminfo
}

# build FOLDER [CMAKE_OPTION...]
build() {
  local folder=$1 generator=(-G Ninja)
  shift
  [ -f "$folder/CMakeCache.txt" ] && generator=()
  cmake -S . -B "$folder" "${generator[@]}" --log-level=WARNING "$@" >&2
  cmake --build "$folder" --parallel "$(job_count)" >&2
}
