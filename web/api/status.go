package api

// Status describes the appliance that answers.
type Status struct {
	Version string `json:"version"`
	// Detector names the face detector in this build.
	Detector string `json:"detector"`
	// Store is "embedded" or "zookeeper".
	Store string `json:"store"`
	// Notices are sentences that the operator should see now, such as that ZooKeeper is down.
	Notices    []string    `json:"notices"`
	Appliances []Appliance `json:"appliances"`
	// OutgoingMbps is what all viewers take. Past BudgetMbps new ones get a low-rate rendition.
	OutgoingMbps float64 `json:"outgoing_mbps"`
	BudgetMbps   float64 `json:"budget_mbps"`
}

// Appliance is one running "mobilestorm serve".
type Appliance struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Site string `json:"site"`
	URL  string `json:"url"`
	// Leader is true for the one that is Nimbus.
	Leader bool `json:"leader"`
	// Self is true for the one that answers.
	Self bool `json:"self"`
}

// SignInLink opens the dashboard, once.
type SignInLink struct {
	URL string `json:"url"`
}
