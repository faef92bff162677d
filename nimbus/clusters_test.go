package nimbus

import (
	"fmt"
	"path"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/nimbus/store"
)

func openCluster(t *testing.T) (*Directory, func() *ClusterView) {
	opened, err := store.OpenEmbedded(t.TempDir(), make([]byte, store.SecretSize))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, opened.Close()) })
	d, err := Open(t.Context(), opened, "home")
	require.NoError(t, err)
	require.NoError(t, d.CreateCluster(t.Context(), "hall", "Hall"))
	return d, func() *ClusterView {
		view, _ := d.View()
		return view.Cluster("hall")
	}
}

func TestANodeCannotShedItsStandingByComingBack(t *testing.T) {
	d, hall := openCluster(t)
	ctx := t.Context()
	rejoin := func() Standing {
		require.NoError(t, d.Leave(ctx, "hall", "phone"))
		require.NoError(t, d.Admit(ctx, "hall", "phone", Member{Name: "Phone", Executors: 1, Token: hall().JoinToken}))
		return hall().Node("phone").Standing
	}
	require.NoError(t, d.AmendCluster(ctx, "hall", func(c *Cluster) { c.RequireApproval = true }))
	require.Equal(t, Standing{AwaitsApproval: true}, rejoin())
	require.Equal(t, Standing{AwaitsApproval: true}, rejoin())
	for _, standing := range []Standing{{Paused: true}, {Trusted: true}} {
		require.NoError(t, d.AmendStanding(ctx, "hall", "phone", func(s *Standing) { *s = standing }))
		require.Equal(t, standing, rejoin())
	}

	require.NoError(t, d.AmendStanding(ctx, "hall", "phone", func(s *Standing) { *s = Standing{Removed: true} }))
	require.ErrorIs(t, d.Admit(ctx, "hall", "phone", Member{Token: hall().JoinToken}), ErrRemoved)
	require.NoError(t, d.RenewJoinToken(ctx, "hall"))
	require.Equal(t, Standing{AwaitsApproval: true}, rejoin())
}

func TestAFullClusterRefusesNewNodesAndTakesBackItsOwn(t *testing.T) {
	d, hall := openCluster(t)
	admit := func(node int) error {
		return d.Admit(t.Context(), "hall", fmt.Sprint(node), Member{Token: hall().JoinToken})
	}
	require.NoError(t, admit(0))
	for node := 2; node < MaxMembers; node++ {
		require.NoError(t, d.store.Create(t.Context(), path.Join("hall", membersFolder, fmt.Sprint(node)), encode(Member{})))
	}
	require.NoError(t, admit(1))
	require.ErrorIs(t, admit(MaxMembers), ErrClusterFull)
	require.NoError(t, admit(0))
}

func TestReadingsReachTheStoreOnlyWhenTheyMatter(t *testing.T) {
	d, hall := openCluster(t)
	require.NoError(t, d.Admit(t.Context(), "hall", "phone", Member{Token: hall().JoinToken}))
	report := func(speed, charge float64) Reading {
		d.Report(Readings{Nodes: map[string]Reading{"phone": {Speed: speed, OnBattery: true, Charge: charge}}})
		return d.reported.Nodes["phone"]
	}
	first := report(100, 60)
	require.Equal(t, first, report(110, 59))
	require.Equal(t, 58.0, report(110, 58).Charge)
	slower := report(70, 58)
	require.Eventually(t, func() bool { return hall().Node("phone").Reading == slower }, 10*time.Second, time.Millisecond)
}
