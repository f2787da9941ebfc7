# Source this to install the dependencies, build the package and put it on the path.
#
#   source scripts/setup.bash [EXTRAS]    # EXTRAS of pyproject.toml, such as "train"
#
# It uses a ROS 2 that is already sourced. Without one, it installs the Jazzy wheels into the venv.

_ultrasonic_setup() {
  local root venv base stamp numpy
  root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
  local -a pins flags
  if [[ -n ${ROS_DISTRO:-} && ${AMENT_PREFIX_PATH:-} != *"$root/.venv/wheels"* ]] &&
    python3 -c 'import rclpy' 2>/dev/null; then
    base=$ROS_DISTRO
    flags=(--system-site-packages)
    # ROS's compiled modules need the NumPy that they were built against.
    numpy=$(python3 -c 'import numpy; print(numpy.__version__)') || return
    pins=("numpy==$numpy")
  else
    base=wheels
    pins=(-r "$root/scripts/jazzy-wheels.txt")
  fi
  venv=$root/.venv/$base

  local tool
  for tool in python3 cmake c++; do
    command -v $tool >/dev/null || {
      echo "error: $tool is missing; on Debian or Ubuntu: apt install cmake g++ python3-dev python3-venv" >&2
      return 1
    }
  done

  [[ -x $venv/bin/pip ]] || python3 -m venv "${flags[@]}" "$venv" || return
  source "$venv/bin/activate"
  stamp=$venv/installed-$(cat "$root"/{pyproject.toml,scripts/jazzy-wheels.txt} | cksum | cut -d' ' -f1)-${1:-}
  if [[ ! -e $stamp ]]; then
    echo "Installing dependencies into $venv ..." >&2
    [[ ${1:-} == *train* ]] && pins+=(-c "$root/scripts/tested-torch.txt")
    pip install --quiet "${pins[@]}" colcon-common-extensions -e "$root${1:+[$1]}" \
      >"$venv/pip.log" 2>&1 || { tail -n 30 "$venv/pip.log" >&2; return 1; }
    [[ $base != wheels ]] || python "$root/scripts/repair_wheels.py" || return
    touch "$stamp"
  fi
  if [[ $base == wheels ]]; then
    export AMENT_PREFIX_PATH=$venv${AMENT_PREFIX_PATH:+:$AMENT_PREFIX_PATH}
    export CMAKE_PREFIX_PATH=$venv${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  fi

  echo "Building with colcon ..." >&2
  # CMake refuses NumPy's headers if they lie under the source, as the venv does, so a copy is
  # built. colcon never removes a file, so the old install goes too.
  rm -rf "$venv"/colcon/{src,install} && mkdir -p "$venv/colcon/src" &&
    cp -a "$root"/{CMakeLists.txt,package.xml,msg,config,launch,urdf,scripts,human_perception} \
      "$root"/ultrasonic_{core,driver,beamformer,sim,lab} "$venv/colcon/src" || return
  python -m colcon --log-base "$venv/colcon/log" build --paths "$venv/colcon/src" \
    --build-base "$venv/colcon/build" --install-base "$venv/colcon/install" \
    --cmake-args -DBUILD_TESTING=OFF -DPython3_EXECUTABLE="$venv/bin/python" \
    >"$venv/colcon.log" 2>&1 || { tail -n 30 "$venv/colcon.log" >&2; return 1; }
  source "$venv/colcon/install/local_setup.bash"
}
_ultrasonic_setup "$@"
