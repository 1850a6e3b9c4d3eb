#!/bin/sh
[ "$(sh add.sh 2 3)" = 5 ] || { echo "FAIL: 2 + 3 is not 5"; exit 1; }
echo PASS
