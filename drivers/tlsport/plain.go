package tlsport

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
)

const maxPlainBytes = 16 << 10

// redirect answers plain HTTP. A browser goes on to https://, but a program is refused:
// one that followed would go on sending its token in the clear first.
func redirect(client net.Conn) {
	plain := io.LimitReader(client, maxPlainBytes)
	request, err := http.ReadRequest(bufio.NewReader(plain))
	if err != nil {
		return
	}
	_, _ = io.Copy(io.Discard, request.Body) // Unread bytes would reset the connection, and lose the reply.
	target := url.URL{Scheme: "https", Host: request.Host, Path: request.URL.Path}
	if target.Host == "" {
		target.Host = client.LocalAddr().String()
	}
	status, text := "400 Bad Request", "This port takes only HTTPS. Use "+target.String()+"\n"
	switch {
	case request.Header.Get("Authorization") != "":
		text += "Your token has crossed the network unencrypted, so rotate it.\n"
	case request.Method == http.MethodGet:
		status = "307 Temporary Redirect\r\nLocation: " + target.String()
	}
	_, _ = fmt.Fprintf(client, "HTTP/1.1 %s\r\nContent-Type: text/plain; charset=utf-8\r\nX-Content-Type-Options: nosniff\r\n"+
		"Connection: close\r\nContent-Length: %d\r\n\r\n%s", status, len(text), text)
}
