#!/bin/sh
# Stands in for `java`, and steps aside unless it is asked to start Gradle or Maven.

# A sandbox may mount these folders anywhere, so they are found from this file's own path.
reports=${0%/earned-java/*}
ours=$reports/earned-java
java=${0#"$ours"}
[ "$java" = /bin/java ] && java=java

# Neither Gradle's daemon nor a test is to see the stand-in.
case $PATH in *"$ours/bin:"*) PATH=${PATH%%"$ours/bin:"*}${PATH#*"$ours/bin:"} ;; esac
case $JAVA_HOME in
  "$ours") unset JAVA_HOME ;;
  "$ours"/*) JAVA_HOME=${JAVA_HOME#"$ours"} ;;
esac

gradle() {
  init_script=--init-script=${reports%/*}/jvm/earned.gradle
  # An init script may not look at several projects while they are isolated.
  together=-Dorg.gradle.unsafe.isolated-projects=false
  for word in "$@"; do
    shift
    # Gradle takes no option after `--`.
    if [ "$word" = -- ] && [ -n "$init_script" ]; then
      set -- "$@" "$init_script" "$together"
      init_script=
    fi
    set -- "$@" "$word"
  done
  exec "$java" "$@" ${init_script:+"$init_script" "$together"}
}

# A red test would keep Maven from testing the modules after it. So Maven is told to ignore red
# tests, and its exit code is put right afterwards.
maven() {
  case " $* " in
    # Code with red tests must not be published.
    *[\ :]install\ * | *[\ :]deploy\ *) exec "$java" "$@" ;;
    *" verify "*) kind='*' ;;
    *) kind=surefire ;;
  esac
  started=$reports/maven-$$.started
  : >"$started"
  "$java" "$@" -Dmaven.test.failure.ignore=true || exit
  red=$(cd "$reports" && cd "$(cat maven-goes-on)" &&
    find . -path "*/$kind-reports/TEST-*.xml" -newer "$started" \
      -exec grep -lE '<testsuite .* (errors|failures)="[1-9]' {} +)
  [ -z "$red" ]
  exit
}

case " $* " in
  *" -Dorg.gradle.appname="*) [ -f "$reports/gradle.json" ] && gradle "$@" ;;
  *" -Dmaven.multiModuleProjectDirectory="*) [ -f "$reports/maven-goes-on" ] && maven "$@" ;;
esac
exec "$java" "$@"
