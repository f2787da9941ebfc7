# Source this to install the dependencies, build the package and put it on the path.
#
#   source scripts/setup.bash [EXTRAS]    # EXTRAS of pyproject.toml, such as "train"
#
# It uses a ROS 2 that is already sourced. Without one, it installs the Jazzy wheels into the venv.

# Print the first of the Pythons after $1 that can run the code $1.
_ultrasonic_python() {
  local python
  for python in "${@:2}"; do
    "$python" -c "$1" 2>/dev/null && echo "$python" && return
  done
}

_ultrasonic_setup() {
  local root venv base stamp numpy python newest fits
  root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
  local -a pins flags
  # pyenv follows .python-version, so python3 need not be the Python that ROS was built for.
  if [[ -n ${ROS_DISTRO:-} && ${AMENT_PREFIX_PATH:-} != *"$root/.venv/wheels"* ]] &&
    python=$(_ultrasonic_python 'import rclpy' python3 /usr/bin/python3); then
    base=$ROS_DISTRO
    flags=(--system-site-packages)
    # ROS's compiled modules need the NumPy that they were built against.
    numpy=$("$python" -c 'import numpy; print(numpy.__version__)') || return
    pins=("numpy==$numpy")
  else
    base=wheels
    pins=(-r "$root/scripts/jazzy-wheels.txt")
    newest=$(<"$root/.python-version")
    fits="import sys; sys.exit(not (3, 10) <= sys.version_info[:2] <= (${newest/./,}))"
    python=$(_ultrasonic_python "$fits" python3 "python$newest" /usr/bin/python3) || {
      echo "error: rclpy and ONNX Runtime have wheels for Python 3.10 to $newest;" \
        "install $newest with its venv module and headers (python$newest-venv, python$newest-dev)" >&2
      return 1
    }
    # Nothing could be installed into a venv of another Python.
    "$root/.venv/wheels/bin/python" -c "$fits" 2>/dev/null || rm -rf "$root/.venv/wheels"
  fi
  venv=$root/.venv/$base

  local tool
  for tool in cmake c++; do
    command -v $tool >/dev/null || {
      echo "error: $tool is missing; on Debian or Ubuntu: apt install cmake g++ python3-dev python3-venv" >&2
      return 1
    }
  done

  [[ -x $venv/bin/pip ]] || "$python" -m venv "${flags[@]}" "$venv" || return
  source "$venv/bin/activate"
  stamp=$venv/installed-$(cat "$root"/{pyproject.toml,scripts/jazzy-wheels.txt} | cksum | cut -d' ' -f1)-${1:-}
  if [[ ! -e $stamp ]]; then
    echo "Installing dependencies into $venv ..." >&2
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
