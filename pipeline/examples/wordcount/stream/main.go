// Stream counts words for as long as it runs.
package main

import (
	"github.com/mobilestorm/mobilestorm/pipeline/examples/wordcount"
	"github.com/mobilestorm/mobilestorm/pipeline/guest"
)

func main() { guest.Main(wordcount.Stream()) }
