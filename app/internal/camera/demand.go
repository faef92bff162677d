package camera

import "github.com/mobilestorm/mobilestorm/pipeline/schedule"

// Demand is what the camera asks of its nodes, and what it gets.
func (c *Camera) Demand() schedule.Demand { return c.job.Demand() }
