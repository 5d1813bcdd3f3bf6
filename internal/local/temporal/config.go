//go:build !noembed

package temporal

import (
	"time"

	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	dc "go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/primitives"
)

// clusterName and shards are recorded in the database at the first start, and can never change.
const (
	clusterName = "active"
	shards      = 1
)

func (p ports) services() map[primitives.ServiceName]port {
	return map[primitives.ServiceName]port{
		primitives.FrontendService: p.Frontend,
		primitives.HistoryService:  p.History,
		primitives.MatchingService: p.Matching,
		primitives.WorkerService:   p.Worker, // runs Schedules
	}
}

// staticHosts replaces gossip, so there are no membership ports, and no dead members to wait out after a crash.
func staticHosts(at ports) map[primitives.ServiceName]static.Hosts {
	hosts := map[primitives.ServiceName]static.Hosts{}
	for name, port := range at.services() {
		hosts[name] = static.SingleLocalHost(port.address())
	}
	return hosts
}

func staticConfig(stores map[string]config.DataStore, at ports) *config.Config {
	services := map[string]config.Service{}
	for name, port := range at.services() {
		services[string(name)] = config.Service{RPC: config.RPC{GRPCPort: int(port), BindOnIP: loopback}}
	}
	return &config.Config{
		Global:       config.Global{Membership: config.Membership{BroadcastAddress: loopback}},
		Services:     services,
		PublicClient: config.PublicClient{HostPort: at.Frontend.address()},
		Persistence: config.Persistence{
			DefaultStore:     mainStore.schema,
			VisibilityStore:  visibilityStore.schema,
			NumHistoryShards: shards,
			DataStores:       stores,
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10,
			MasterClusterName:        clusterName,
			CurrentClusterName:       clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{
				clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: at.Frontend.address()},
			},
		},
		DCRedirectionPolicy: config.DCRedirectionPolicy{Policy: "noop"},
	}
}

// dynamicConfig fits a server built for clusters to one small machine with one trusted client.
func dynamicConfig() dc.Client {
	const unthrottled = 100_000
	return dc.StaticClient{
		// Latency: a task meets its poller at once, and short timers are not rounded up to a second.
		dc.MatchingNumTaskqueueReadPartitions.Key():  1,
		dc.MatchingNumTaskqueueWritePartitions.Key(): 1,
		dc.TimerProcessorMaxTimeShift.Key():          100 * time.Millisecond,
		dc.TransferProcessorMaxPollRPS.Key():         200,
		dc.TimerProcessorMaxPollRPS.Key():            100,
		dc.WorkflowIdReuseMinimalInterval.Key():      time.Duration(0),
		dc.ShardIOConcurrency.Key():                  int(mainStore.connections) - 4, // commits share a flush

		dc.FrontendRPS.Key():                                         unthrottled,
		dc.FrontendMaxNamespaceRPSPerInstance.Key():                  unthrottled,
		dc.FrontendMaxNamespaceVisibilityRPSPerInstance.Key():        unthrottled,
		dc.FrontendMaxConcurrentLongRunningRequestsPerInstance.Key(): unthrottled,
		dc.HistoryRPS.Key():                                          unthrottled,
		dc.MatchingRPS.Key():                                         unthrottled,

		// Memory: the defaults are 128,000 cached workflows and 512 goroutines a queue.
		dc.HistoryCacheHostLevelMaxSize.Key():             2048,
		dc.TransferProcessorSchedulerWorkerCount.Key():    32,
		dc.TimerProcessorSchedulerWorkerCount.Key():       32,
		dc.VisibilityProcessorSchedulerWorkerCount.Key():  8,
		dc.MemoryTimerProcessorSchedulerWorkerCount.Key(): 4,
		dc.ArchivalProcessorSchedulerWorkerCount.Key():    1,
		dc.WorkerStickyCacheSize.Key():                    0, // any other value would resize this process's own workers' cache

		// Idleness, and no call home.
		dc.EnableServerVersionCheck.Key():      false,
		dc.TaskQueueScannerEnabled.Key():       false,
		dc.HistoryScannerEnabled.Key():         false,
		dc.EnableParentClosePolicyWorker.Key(): false,

		// To Temporal, a laptop that slept looks like a deadlock.
		dc.DeadlockDumpGoroutines.Key(): false,
	}
}
