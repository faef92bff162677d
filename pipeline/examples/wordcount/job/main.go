// Job counts the words of a thousand readings of a text, exactly, and ends.
package main

import (
	"github.com/mobilestorm/mobilestorm/pipeline/examples/wordcount"
	"github.com/mobilestorm/mobilestorm/pipeline/guest"
)

func main() { guest.Main(wordcount.Job(1000)) }
