package e2e

import (
	"crypto/tls"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/mobilestorm/mobilestorm/node"
	"github.com/mobilestorm/mobilestorm/node/link"
	"github.com/mobilestorm/mobilestorm/node/trust"
	"github.com/mobilestorm/mobilestorm/web/api"
)

func invitationOf(tb testing.TB, cluster api.Cluster) trust.Invitation {
	invitation, err := trust.ParseInvitation(cluster.JoinURL)
	require.NoError(tb, err)
	return invitation
}

func requireRefused(t *testing.T, node *process, reason string) {
	t.Helper()
	require.Equal(t, 1, node.wait())
	require.Contains(t, node.stderr.String(), reason)
}

func TestANodeIsRefusedWithAReason(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	member := a.addNode("member")
	good := invitationOf(t, a.cluster())
	other, err := a.CreateCluster(t.Context(), api.NewCluster{Name: "other"})
	require.NoError(t, err)
	stranger, err := trust.NewAuthority()
	require.NoError(t, err)

	for reason, spoil := range map[string]func(*trust.Invitation){
		"wrong or has been revoked":  func(i *trust.Invitation) { i.Token = trust.NewToken() },
		"belongs to another cluster": func(i *trust.Invitation) { i.Token = invitationOf(t, other).Token },
		"cluster does not exist":     func(i *trust.Invitation) { i.Cluster = "nowhere" },
		"certificate does not match": func(i *trust.Invitation) { i.Fingerprint = stranger.Fingerprint() },
	} {
		invitation := good
		spoil(&invitation)
		requireRefused(t, startNode(t, invitation.URL(), "guest"), reason)
	}

	_, err = a.RenewJoinLink(t.Context(), api.DefaultCluster)
	require.NoError(t, err)
	requireRefused(t, startNode(t, good.URL(), "late"), "wrong or has been revoked")
	require.True(t, member.running(), "those who have joined stay")

	require.NoError(t, a.RemoveNode(t.Context(), api.DefaultCluster, a.node("member").ID))
	requireRefused(t, member, "removed")
	requireRefused(t, start(t, nil, binary(t), member.command.Args[1:]...), "removed")
	require.Empty(t, a.cluster().Nodes)
}

func TestANodeOfAnotherVersionIsRefused(t *testing.T) {
	t.Parallel()
	invitation := invitationOf(t, startAppliance(t, "--executors", "0").cluster())
	identity, err := trust.NewIdentity()
	require.NoError(t, err)
	stream, err := tls.Dial("tcp", invitation.Address, identity.ClientConfig(invitation.Fingerprint))
	require.NoError(t, err)
	conn := link.New(stream, link.MaxMessage)
	defer conn.Close()

	conn.Channel(node.ControlChannel).SendJSON(map[string]any{"protocol": node.ProtocolVersion + 1, "executors": "many"})
	_, message, err := conn.Receive()
	require.NoError(t, err)
	var reply node.Control
	require.NoError(t, json.Unmarshal(message, &reply))
	require.Contains(t, reply.Refusal.Reason, "run the same version")
	require.False(t, reply.Refusal.Temporary)
}

func TestClustersShareNothing(t *testing.T) {
	t.Parallel()
	a := startAppliance(t)
	other, err := a.CreateCluster(t.Context(), api.NewCluster{Name: "Side room"})
	require.NoError(t, err)
	guest := startNode(t, other.JoinURL, "guest")
	file := hall.MP4(t)
	a.addCamera(api.CameraConfig{Name: "main", URL: file})
	_, err = a.AddCamera(t.Context(), other.ID, api.CameraConfig{Name: "side", URL: file})
	require.NoError(t, err)

	main, side := a.follow("main"), a.follow("side")
	main.more(3 * hall.FPS)
	side.more(1)
	require.Equal(t, []string{"appliance"}, nodesOf(main.all()))
	require.Equal(t, []string{"guest"}, nodesOf(side.all()))
	require.Len(t, a.cluster().Nodes, 1)
	require.False(t, a.logged(api.EventJoined, "guest"))

	require.ErrorContains(t, a.DeleteCluster(t.Context(), other.ID), "still has cameras")
	require.NoError(t, a.RemoveCamera(t.Context(), "side"))
	require.NoError(t, a.DeleteCluster(t.Context(), other.ID))
	requireRefused(t, guest, "cluster does not exist")
}

func TestANodeReportsItsHealthAndLeaves(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	laptop := a.addNode("Ноутбук")
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	waitFor(t, "readings", func() bool {
		n := a.node("Ноутбук")
		return n.CPU != nil && n.Memory != nil && n.RTTMS != nil && n.CapacityFPS != nil && n.FPS > 0
	})

	_, stderr, status := run(t, "cluster", "resize", "3", "--data", a.data)
	require.Zero(t, status, stderr)
	require.Equal(t, api.Size(3), a.cluster().Size)
	shown, _, _ := run(t, "cluster", "show", "--data", a.data)
	require.Contains(t, shown, "Ноутбук")

	laptop.terminate()
	waitFor(t, "it to be forgotten", func() bool { return len(a.cluster().Nodes) == 0 })
	waitFor(t, "the camera to say what is missing", func() bool { return strings.Contains(a.camera("hall").Error, "add a node") })
}

func TestAKilledApplianceComesBackWhole(t *testing.T) {
	t.Parallel()
	a := startAppliance(t, "--executors", "0")
	a.addNode("laptop")
	a.resize(2)
	other, err := a.CreateCluster(t.Context(), api.NewCluster{Name: "Side room"})
	require.NoError(t, err)
	// The node holds a link that is no longer the cluster's.
	_, err = a.RenewJoinLink(t.Context(), api.DefaultCluster)
	require.NoError(t, err)
	a.addCamera(api.CameraConfig{Name: "hall", URL: hall.MP4(t)})
	phone, cluster, token := a.addCamera(api.CameraConfig{Name: "phone"}), a.cluster(), a.token

	a.restart()
	require.Equal(t, token, a.token)
	require.Equal(t, cluster.JoinURL, a.cluster().JoinURL)
	require.Equal(t, api.Size(2), a.cluster().Size)
	require.Equal(t, phone.WHIPURL, a.camera("phone").WHIPURL)
	require.Equal(t, phone.ViewerURL, a.camera("phone").ViewerURL)
	again, err := a.Cluster(t.Context(), other.ID)
	require.NoError(t, err)
	require.Equal(t, other.JoinURL, again.JoinURL)
	a.follow("hall").waitForNode("laptop")
	require.Equal(t, cluster.Nodes[0].ID, a.node("laptop").ID)
}
