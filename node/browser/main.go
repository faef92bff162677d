//go:build js

// Command browser is the node that runs in a web page. Each of the page's Web Workers runs one copy:
// the supervisor, or one executor. supervisor.ts and executor.ts in web/ui/src/node make their hosts.
package main

import (
	"os"
	"syscall/js"
)

func main() {
	host := js.Global().Get("host")
	switch os.Args[0] {
	case "supervisor":
		supervise(host)
	case "executor":
		execute(host)
	}
}
