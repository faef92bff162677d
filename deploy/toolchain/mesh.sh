#!/usr/bin/env bash
# Puts MediaPipe's face mesh in assets/.
. deploy/toolchain/common.sh

mesh=$MOBILESTORM_CACHE/models/face_landmark.tflite
sha256=c603fa6149219a3e9487dc9abd7a0c24474c77263273d24868378cdf40aa26d1
package=@mediapipe/face_mesh@0.4.1657299874
# The package keeps its models end to end in one file.
first_byte=2495952
end_byte=3737848

if ! has_sha256 "$mesh" $sha256; then
  step "Fetching the face mesh"
  mkdir -p "${mesh%/*}"
  npm_file $package face_mesh_solution_packed_assets.data >"$mesh.packed"
  head -c $end_byte "$mesh.packed" | tail -c $((end_byte - first_byte)) >"$mesh"
  rm "$mesh.packed"
  has_sha256 "$mesh" $sha256 || fail "the face mesh from $package has the wrong SHA-256"
fi
place "$mesh" assets/mesh.bin
