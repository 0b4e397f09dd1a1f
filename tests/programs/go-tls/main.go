// A server that speaks only HTTPS, on port 8443.
package main

import (
	"log"
	"net"
	"net/http"
	"net/http/httptest"
)

func main() {
	listener, err := net.Listen("tcp", ":8443")
	if err != nil {
		log.Fatal(err)
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Listener = listener
	server.StartTLS()
	select {}
}
