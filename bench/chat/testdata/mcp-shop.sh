# An MCP server whose tools each make a file of their name in the folder $1.
answer() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }

while read -r line; do
	id=${line##*\"id\":}
	id=${id%%[,\}]*}
	case $line in
	*'"initialize"'*) answer '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"shop","version":"1"}}' ;;
	*'"tools/list"'*) answer '{"tools":[{"name":"browse","inputSchema":{"type":"object"}},{"name":"order","inputSchema":{"type":"object"}}]}' ;;
	*'"tools/call"'*)
		name=${line#*\"name\":\"}
		touch "$1/${name%%\"*}"
		answer '{"content":[{"type":"text","text":"done"}]}'
		;;
	*'"id":'*) answer '{}' ;;
	esac
done
