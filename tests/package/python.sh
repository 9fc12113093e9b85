#!/bin/sh
# Each way to install the Python package works in a fresh environment. The wheel then runs real
# Beam pipelines and dask graphs.
# shellcheck source=tests/package/common.sh
. "$(dirname "$0")/common.sh"
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1

installs() {
    python3 -m venv --clear fresh
    fresh/bin/pip install "$@"
    fresh/bin/python -c 'import sheaf; assert sheaf.sum([1e100, 1, -1e100]) == 1'
    [ "$(fresh/bin/pip freeze --quiet --verbose | grep -cv '^numpy\|^sheaf.combine')" = 0 ]
}

copy_to_repository
installs "git+file://$work/repository" -C cmake.define.SHEAF_CUDA=OFF
installs "$work/repository" -C "build-dir=$work/built"
fresh/bin/pip wheel --no-deps "$work/repository" -C "build-dir=$work/built"
wheel=$(echo sheaf_combine-*-cp311-abi3-*.whl)
installs "$wheel"
if ldd fresh/lib/*/site-packages/sheaf/_core.abi3.so | grep -i 'opencl\|cuda\|sheaf\|python'; then
    echo "the wheel should need none of those"
    exit 1
fi

fresh/bin/pip install "${wheel}[beam,dask]" distributed pytest
fresh/bin/python -B -m pytest -q -p no:cacheprovider "$checkout/tests/python/test_pipelines.py"
