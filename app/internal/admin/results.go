package admin

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// resultColumns has fixed widths, because the rows still to come are unknown.
const resultColumns = "%8v  %10v  %7v  %9v  %v"

func followResults(ctx context.Context, client *api.Client, out *printer, args []string) error {
	stream, err := client.Results(ctx, args[0])
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	err = printResults(stream, out)
	if ctx.Err() != nil {
		return nil // Interrupting is the way to stop.
	}
	return err
}

func printResults(stream io.Reader, out *printer) error {
	if !out.json {
		if err := out.line(fmt.Sprintf(resultColumns, "FRAME", "TIME", "FACES", "LATENCY", "NODE")); err != nil {
			return err
		}
	}
	for lines := bufio.NewReader(stream); ; {
		line, err := lines.ReadString('\n')
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return errors.New("the results ended: the camera was removed or moved, the appliance stopped, or they were read too slowly")
		}
		if err != nil {
			return fmt.Errorf("read the results: %w", err)
		}
		if line = line[:len(line)-1]; !out.json {
			if line, err = describeResult(line); err != nil {
				return err
			}
		}
		if err := out.line(line); err != nil {
			return err
		}
	}
}

func describeResult(line string) (string, error) {
	var result struct {
		Frame     uint64     `json:"frame"`
		Time      float64    `json:"time"`
		Faces     []struct{} `json:"faces"`
		Node      string     `json:"node"`
		LatencyMS float64    `json:"latency_ms"`
		Skipped   bool       `json:"skipped"`
	}
	if err := json.Unmarshal([]byte(line), &result); err != nil {
		return "", fmt.Errorf("read the results: %w", err)
	}
	seconds := fmt.Sprintf("%.2f s", result.Time)
	if result.Skipped {
		return fmt.Sprintf(resultColumns, result.Frame, seconds, "skipped", absent, absent), nil
	}
	return fmt.Sprintf(resultColumns, result.Frame, seconds, len(result.Faces), fmt.Sprintf("%.0f ms", result.LatencyMS), result.Node), nil
}
