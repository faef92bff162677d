// Package ledger keeps audience figures and events in SQLite.
package ledger

import (
	"database/sql"
	_ "embed" // For the schema.
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mobilestorm/mobilestorm/pipeline/record/audience"
	"github.com/mobilestorm/mobilestorm/pipeline/record/internal/sqlite"
)

// version is the schema's user_version, and covers the packing of pages.
const version = 1

//go:embed schema.sql
var schema string

// Ledger may be used by several goroutines.
type Ledger struct{ db *sql.DB }

// Open opens or makes a ledger.
func Open(path string) (*Ledger, error) {
	db, err := sqlite.Open(path, schema, version)
	if err != nil {
		return nil, fmt.Errorf("opening the audience figures, %s: %w", path, err)
	}
	return &Ledger{db}, nil
}

// Close closes the database.
func (l *Ledger) Close() error { return l.db.Close() }

type pageKey struct {
	page int64
	audience.Source
}

// Add adds all the samples to what their slots have, or none of them.
func (l *Ledger) Add(all []audience.Series) error {
	additions := map[pageKey][]audience.Sample{}
	for _, series := range all {
		for _, sample := range series.Samples {
			key := pageKey{pageOf(sample.Slot), series.Source}
			additions[key] = append(additions[key], sample)
		}
	}
	return sqlite.Change(l.db, func(tx *sql.Tx) error {
		for key, more := range additions {
			err := edit(tx, key, func(samples []audience.Sample) []audience.Sample {
				for _, sample := range more {
					samples = merge(samples, sample)
				}
				return samples
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func edit(tx *sql.Tx, key pageKey, change func([]audience.Sample) []audience.Sample) error {
	const thePage = "FROM pages WHERE page = ? AND camera = ? AND zone = ? AND demo = ?"
	args := []any{key.page, key.Camera, key.Zone, key.Demo}
	var data []byte
	err := tx.QueryRow("SELECT samples "+thePage, args...).Scan(&data)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if samples := change(unpack(nil, key.page, data)); len(samples) == 0 {
		_, err = tx.Exec("DELETE "+thePage, args...)
	} else {
		_, err = tx.Exec("REPLACE INTO pages VALUES (?, ?, ?, ?, ?)", append(args, pack(samples))...)
	}
	return err
}

// Report makes the report of an event, which need not be a stored one.
func (l *Ledger) Report(event audience.Event, withDemo bool) (audience.Report, error) {
	rows, err := l.db.Query("SELECT page, camera, zone, demo, samples FROM pages WHERE page BETWEEN ? AND ? AND demo <= ? ORDER BY page",
		pageOf(audience.SlotAt(event.Start)), pageOf(audience.SlotAt(event.End)), withDemo)
	if err != nil {
		return audience.Report{}, err
	}
	defer rows.Close() //nolint:errcheck // Err reports it.
	reporter := audience.NewReporter(event)
	var (
		page   int64
		data   sql.RawBytes
		series audience.Series
	)
	for rows.Next() {
		if err := rows.Scan(&page, &series.Camera, &series.Zone, &series.Demo, &data); err != nil {
			return audience.Report{}, err
		}
		series.Samples = unpack(series.Samples[:0], page, data)
		reporter.Add(series)
	}
	return reporter.Report(), rows.Err()
}

// Events lists the events, the latest first.
func (l *Ledger) Events() (events []audience.Event, _ error) {
	type row struct {
		audience.Event
		since, until int64
	}
	rows, err := sqlite.Query(l.db, func(r *row) []any { return []any{&r.ID, &r.Name, &r.since, &r.until, &r.TimeZone} },
		"SELECT id, name, since, until, time_zone FROM events ORDER BY since DESC, name")
	for _, r := range rows {
		zone, err := time.LoadLocation(r.TimeZone)
		if err != nil {
			r.TimeZone, zone = "UTC", time.UTC // Only the machine that it was made on had that zone.
		}
		r.Span = audience.Span{Start: time.Unix(r.since, 0), End: time.Unix(r.until, 0)}.In(zone)
		events = append(events, r.Event)
	}
	return events, err
}

// Put adds an event, or replaces the one with its id.
func (l *Ledger) Put(e audience.Event) error {
	_, err := l.db.Exec("REPLACE INTO events VALUES (?, ?, ?, ?, ?)", e.ID, e.Name, e.Start.Unix(), e.End.Unix(), e.TimeZone)
	return err
}

// Delete removes an event and the figures of the spans, and overwrites them in the files.
func (l *Ledger) Delete(id string, spans []audience.Span) error {
	err := sqlite.Change(l.db, func(tx *sql.Tx) error {
		for _, span := range spans {
			if err := erase(tx, audience.SlotAt(span.Start), audience.SlotAt(span.End)); err != nil {
				return err
			}
		}
		_, err := tx.Exec("DELETE FROM events WHERE id = ?", id)
		return err
	})
	if err == nil {
		_, err = l.db.Exec("VACUUM; PRAGMA wal_checkpoint(truncate)")
	}
	return err
}

func erase(tx *sql.Tx, from, to audience.Slot) error {
	if _, err := tx.Exec("DELETE FROM pages WHERE page > ? AND page < ?", pageOf(from), pageOf(to)); err != nil {
		return err
	}
	edges, err := sqlite.Query(tx, func(k *pageKey) []any { return []any{&k.page, &k.Camera, &k.Zone, &k.Demo} },
		"SELECT page, camera, zone, demo FROM pages WHERE page IN (?, ?)", pageOf(from), pageOf(to))
	for _, key := range edges {
		err = errors.Join(err, edit(tx, key, func(samples []audience.Sample) []audience.Sample {
			return slices.DeleteFunc(samples, func(s audience.Sample) bool { return s.Slot >= from && s.Slot < to })
		}))
	}
	return err
}
