#!/bin/sh
# Stands in for Claude Code as a task's worker: it agrees to every control request, and ends each turn after a moment.
for arg; do
  case $arg in --session-id=* | --resume=*) session=${arg#*=} ;; esac
done
while IFS= read -r line; do
  case $line in
    *'"type":"control_request"'*)
      id=${line#*'"request_id":"'}
      printf '{"type":"control_response","response":{"subtype":"success","request_id":"%s","response":{}}}\n' "${id%%\"*}"
      ;;
    *'"type":"user"'*)
      printf '{"type":"system","subtype":"init","session_id":"%s","model":"stand-in"}\n' "$session"
      printf '{"type":"control_request","request_id":"prompt","request":{"subtype":"hook_callback","input":{"hook_event_name":"UserPromptSubmit","session_id":"%s","cwd":"%s","prompt":"Work"}}}\n' "$session" "$PWD"
      sleep 0.1
      printf '{"type":"result","subtype":"success","session_id":"%s","result":"Done."}\n' "$session"
      ;;
  esac
done
