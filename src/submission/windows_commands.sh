#!/bin/sh
# Stands in for the command of Windows that it is named after. Only `cls` shows anything.
case ${0##*/} in
  [Cc][Ll][Ss]) printf '\033[2J\033[H' ;;
  [Cc][Mm][Dd] | cmd.exe) shift && eval "$*" ;;
  timeout)
    # This system has a `timeout` of its own, which takes a time and then a command.
    case $1 in /*) ;; *) [ $# -lt 2 ] || PATH=${PATH#*:} exec timeout "$@" ;; esac
    ;;
esac
