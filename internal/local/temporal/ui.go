//go:build !noembed

package temporal

import (
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"github.com/temporalio/ui-server/v2/server/api"
	uiconfig "github.com/temporalio/ui-server/v2/server/config"
	"github.com/temporalio/ui-server/v2/server/route"
	"github.com/temporalio/ui-server/v2/ui"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
)

func serveUI(at port, token string, frontend *grpc.ClientConn, log *slog.Logger) (stop func(), err error) {
	pages, err := uiHandler(frontend)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", at.address())
	if err != nil {
		return nil, err
	}
	server := &http.Server{
		Handler:           requireSignIn(at, token, pages),
		ReadHeaderTimeout: 10 * time.Second,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("the Temporal UI stopped", "error", err)
		}
	}()
	return func() { _, _ = server.Close(), listener.Close() }, nil
}

// uiHandler assembles the UI from its routes. Its own server would open a port with no sign-in in front.
func uiHandler(frontend *grpc.ClientConn) (http.Handler, error) {
	settings, err := uiconfig.NewConfigProviderWithRefresh(&uiconfig.Config{
		TemporalGRPCAddress: frontend.Target(),
		EnableUI:            true,
		DefaultNamespace:    namespace,
		DisableNewsFetch:    true,
	})
	if err != nil {
		return nil, err
	}
	assets, err := ui.Assets()
	if err != nil {
		return nil, err
	}
	assets, err = fs.Sub(assets, "local")
	if err != nil {
		return nil, err
	}
	routes := echo.New()
	routes.Use(middleware.Secure())
	v1 := routes.Group("/api/v1")
	v1.GET("/settings", api.GetSettings(settings))
	v1.GET("/releases", api.GetLatestReleases(settings, api.NewReleaseChecker())) // asks no one, with these settings
	v1.GET("/ui-extensions", api.GetUIExtensions(settings, api.TemporalAccessCheck(frontend, nil)))
	v1.GET(api.WorkflowRawHistoryUrl, api.WorkflowRawHistoryHandler(workflowservice.NewWorkflowServiceClient(frontend)))
	v1.Any("/*", api.TemporalAPIHandler(settings, nil, frontend))
	route.SetRenderRoute(routes, "/")
	return routes, route.SetUIRoutes(routes, "", assets, settings)
}
