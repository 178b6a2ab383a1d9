package readersim

// ADB is a shell script that prints what adb does, from the files beside it: devices has its rows,
// reverse the tunnels, and each line added to news is a report of the tracker, which ends at "quit".
// It logs its calls to calls. With a file browserless, no page opens.
const ADB = `#!/bin/sh
cd "$(dirname "$0")" || exit
echo "mdns=$ADB_MDNS $*" >> calls
case "$1" in
devices) echo "List of devices attached"; cat devices; echo; exit ;;
track-devices)
	printf 0000
	seen=0
	while kill -0 $PPID && ! grep -q quit news; do
		now=$(wc -l < news)
		[ "$now" = "$seen" ] || printf 0000
		seen=$now
		sleep 0.1
	done
	: > news
	exit ;;
esac
grep -q "^$2  *device" devices || { echo "error: device '$2' not found" >&2; exit 1; }
case "$3 $4" in
"reverse --list") cat reverse; echo ;;
"reverse --remove") : > reverse ;;
reverse*) echo "UsbFfs $4 $5" > reverse ;;
shell*) [ ! -e browserless ] || echo "Error: Activity not started"; echo "Starting: Intent { act=android.intent.action.VIEW }" ;;
esac
`
