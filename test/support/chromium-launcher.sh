#!/bin/sh
# Starts $TEST_CHROMIUM without the work that no test needs: a spare renderer per context and software WebGL.
# Chromium uses only the last --disable-features, so the caller's list is extended in place.
for argument; do
  shift
  case $argument in --disable-features=*) argument=$argument,SpareRendererForSitePerProcess ;; esac
  set -- "$@" "$argument"
done
exec "$TEST_CHROMIUM" --disable-software-rasterizer --disable-stack-profiler --animation-duration-scale=0 "$@"
