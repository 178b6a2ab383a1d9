# The least of an Agent Client Protocol agent: it loads no session, and has no modes or images. A prompt's word says what it does.
send() { printf '{"jsonrpc":"2.0",%s}\n' "$1"; }
update() { send '"method":"session/update","params":{"sessionId":"1","update":{"sessionUpdate":'"$1"'}}'; }
say() { update '"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}'; }
end() { send '"id":'"$turn"',"result":{"stopReason":"'"${1:-end_turn}"'"}'; }
ask() {
	send '"id":"ask","method":"session/request_permission","params":{"sessionId":"1","toolCall":{"toolCallId":"c","kind":"execute",'"$1"'},"options":[{"optionId":"ever","name":"Always","kind":"allow_always"},{"optionId":"yes","name":"Yes","kind":"allow_once"},{"optionId":"never","name":"Never","kind":"reject_always"},{"optionId":"no","name":"No","kind":"reject_once"}]}'
}

echo "A banner that is no message."
while read -r line; do
	id=${line#*\"id\":}
	id=${id%%,*}
	case $line in
	*'"initialize"'*) send '"id":'"$id"',"result":{"protocolVersion":'"${VERSION:-1}"'}' ;;
	*'"session/new"'*)
		if [ -n "$LOGGED_OUT" ]; then
			send '"id":'"$id"',"error":{"code":-32000,"message":"Authentication required"}'
		else
			send '"id":'"$id"',"result":{"sessionId":"1"}'
		fi
		;;
	*'"session/cancel"'*) ;;
	*'"outcome"'*)
		option=${line#*\"optionId\":\"}
		say "Chose ${option%%\"*}." && end
		;;
	*'"session/prompt"'*)
		turn=$id
		case $line in
		*'"work"'*)
			update '"agent_thought_chunk","content":{"type":"text","text":"Hmm."}'
			update '"plan","entries":[{"content":"Look","priority":"high","status":"in_progress"}]'
			update '"tool_call","toolCallId":"t","title":"List","kind":"execute","status":"in_progress","rawInput":{"command":"ls"}'
			update '"from_the_future"'
			say "Meanwhile."
			update '"tool_call_update","toolCallId":"t","status":"completed"'
			update '"plan","entries":[{"content":"Look","priority":"high","status":"completed"}]'
			update '"usage_update","used":10,"size":100,"cost":{"amount":0.25,"currency":"USD"}'
			end
			;;
		*'"burst"'*) yes "$(say x)" | head -n 3000 && end ;;
		*'"exact"'*) ask '"title":"Run","rawInput":{"command":"touch free"}' ;;
		*'"vague"'*) ask '"title":"touch free"' ;;
		*'"refuse"'*) end refusal ;;
		*'"crash"'*) echo "out of memory" >&2 && exit 3 ;;
		*'"babble"'*) yes blah ;;
		*'"hang"'*) sleep 600 ;;
		*) say "Hello." && end ;;
		esac
		;;
	*) send '"id":'"$id"',"error":{"code":-32601,"message":"Method not found"}' ;;
	esac
done
