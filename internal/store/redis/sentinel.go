package redis

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

const (
	replicationTimeout = 3 * time.Second
	// waitMillis is the timeout of one WAIT. It is below the client's read timeout.
	waitMillis            = 200
	replicationRetryDelay = 50 * time.Millisecond
	// slowSentinelTimeout bounds what a hung Sentinel adds to an update.
	slowSentinelTimeout = 300 * time.Millisecond
)

// barrierScript writes, so that a WAIT after it covers all earlier writes, also those of other
// connections. The DEL lets it run on a full Redis, as in swap.lua.
var barrierScript = goredis.NewScript(`redis.call('DEL', KEYS[1]) return redis.call('SET', KEYS[1], 1, 'PX', 1000)`)

var errFailover = errors.New("a failover is in progress")

// A sentinelGroup queries the Sentinels that monitor one master.
type sentinelGroup struct {
	masterName string
	clients    []*goredis.SentinelClient
}

// A topology is one Sentinel's view of the master and its replicas.
type topology struct {
	masterRunID    string
	isMasterUp     bool
	isFailingOver  bool
	candidateCount int // the replicas that a failover could promote
}

func newSentinelGroup(conf *goredis.FailoverOptions) *sentinelGroup {
	group := &sentinelGroup{masterName: conf.MasterName}
	for _, address := range conf.SentinelAddrs {
		group.clients = append(group.clients, goredis.NewSentinelClient(&goredis.Options{
			Addr: address, Username: conf.SentinelUsername, Password: conf.SentinelPassword, TLSConfig: conf.TLSConfig,
			DialTimeout: conf.DialTimeout, ReadTimeout: conf.ReadTimeout, PoolTimeout: conf.PoolTimeout,
			MaxRetries: noRetries, DialerRetries: 1, Protocol: conf.Protocol,
		}))
	}
	return group
}

// waitUntilReplicated waits until a failover can no longer lose the writes made on conn.
// Replication is asynchronous, and Sentinel may promote any replica, so all must have them.
func (g *sentinelGroup) waitUntilReplicated(ctx context.Context, conn *goredis.Conn) error {
	if err := barrierScript.Run(ctx, conn, []string{probeKey}).Err(); err != nil {
		return err
	}
	for deadline := time.Now().Add(replicationTimeout); ; time.Sleep(replicationRetryDelay) {
		info, err := conn.InfoMap(ctx).Result()
		if err != nil {
			return err
		}
		if err := g.checkReplication(ctx, conn, info); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

// checkReplication returns nil if every replica has acknowledged the writes made on conn, whose
// server has this info and is still the master.
func (g *sentinelGroup) checkReplication(ctx context.Context, conn *goredis.Conn, info map[string]map[string]string) error {
	views, err := g.listTopologies(ctx)
	if err != nil {
		return err
	}
	candidateCount, isMasterUp := 0, false
	for _, view := range views {
		if view.isFailingOver || view.masterRunID != info["Server"]["run_id"] {
			return errFailover
		}
		candidateCount, isMasterUp = max(candidateCount, view.candidateCount), isMasterUp || view.isMasterUp
	}
	if !isMasterUp {
		return errFailover
	}
	// Each count covers a gap in the other. Sentinel discovers a new replica up to 10 seconds
	// late, and a master no longer lists the replica that was promoted in its place.
	onlineCount := 0
	for _, value := range info["Replication"] {
		if strings.Contains(value, "state=online") {
			onlineCount++
		}
	}
	requiredCount := max(onlineCount, candidateCount)
	acknowledgedCount, err := conn.Do(ctx, "WAIT", requiredCount, waitMillis).Int()
	if err == nil && acknowledgedCount < requiredCount {
		return fmt.Errorf("only %d of %d replicas acknowledged the update within %v", acknowledgedCount, requiredCount, replicationTimeout)
	}
	return err
}

// listTopologies returns the view of every Sentinel that responds within slowSentinelTimeout of
// the first. One view is not enough: only the Sentinel that leads a failover knows of it at first.
func (g *sentinelGroup) listTopologies(ctx context.Context) (views []topology, err error) {
	type response struct {
		view topology
		err  error
	}
	responses := make(chan response, len(g.clients))
	for _, client := range g.clients {
		go func() {
			view, err := g.queryTopology(ctx, client)
			responses <- response{view, err}
		}()
	}
	var timeout <-chan time.Time
	for range g.clients {
		select {
		case <-timeout:
			return views, nil
		case r := <-responses:
			if err = r.err; err != nil {
				continue
			}
			if views = append(views, r.view); timeout == nil {
				timeout = time.After(slowSentinelTimeout)
			}
		}
	}
	if len(views) == 0 {
		return nil, fmt.Errorf("querying the Sentinels for master %q: %w", g.masterName, err)
	}
	return views, nil
}

func (g *sentinelGroup) queryTopology(ctx context.Context, client *goredis.SentinelClient) (topology, error) {
	// The master is read second, so that a failover between the two commands is detected.
	replicas, err := client.Replicas(ctx, g.masterName).Result()
	if err != nil {
		return topology{}, err
	}
	master, err := client.Master(ctx, g.masterName).Result()
	view := topology{
		masterRunID:   master["runid"],
		isMasterUp:    master["flags"] == "master",
		isFailingOver: strings.Contains(master["flags"], "failover_in_progress"),
	}
	for _, replica := range replicas {
		isDown := strings.Contains(replica["flags"], "s_down") || strings.Contains(replica["flags"], "disconnected")
		if !isDown && replica["master-link-status"] == "ok" {
			view.candidateCount++
		}
	}
	// If several replicas are all unreachable, one may return and be promoted without the write.
	// A lone replica is exempt, because after a failover it is the failed master.
	if len(replicas) > 1 {
		view.candidateCount = max(view.candidateCount, 1)
	}
	return view, err
}

func (g *sentinelGroup) closeClients() (err error) {
	for _, client := range g.clients {
		err = errors.Join(err, client.Close())
	}
	return err
}
