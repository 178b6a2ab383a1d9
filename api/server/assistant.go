package server

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/gofiber/fiber/v2"
	"github.com/valyala/fasthttp"

	"deckd/actors/deck"
	"deckd/actors/grant"
	"deckd/api/ops"
)

const (
	resourceMetadataPath = "/.well-known/oauth-protected-resource"
	serverMetadataPath   = "/.well-known/oauth-authorization-server"
	registerPath         = "/oauth/register"
	authorizePath        = "/oauth/authorize"
	waitPath             = "/oauth/wait"
	tokenPath            = "/oauth/token" //nolint:gosec // A path.
)

// visit is a call from an outside assistant, or from the browser that connects one.
type visit struct {
	*fiber.Ctx
	ctx    context.Context
	issuer string // deckd's origin, as the caller sees it
}

// routeAssistant serves MCP and OAuth. Their shapes are not deckd's, and no device's token counts there, so they are no operations.
func (r *run) routeAssistant() {
	add := func(method, path string, serve func(visit) error) {
		r.app.Use(path, func(c *fiber.Ctx) error {
			if c.Path() != path {
				return c.Next()
			}
			return r.receive(c, method, serve)
		})
	}
	add("", deck.AssistantPath, r.serveMCP)
	add(fiber.MethodGet, resourceMetadataPath, resourceMetadata)
	add(fiber.MethodGet, resourceMetadataPath+deck.AssistantPath, resourceMetadata)
	add(fiber.MethodGet, serverMetadataPath, serverMetadata)
	add(fiber.MethodPost, registerPath, registerClient)
	add(fiber.MethodGet, authorizePath, r.askApproval)
	add(fiber.MethodGet, waitPath, r.awaitApproval)
	add(fiber.MethodPost, tokenPath, r.issueTokens)
}

func (r *run) receive(c *fiber.Ctx, method string, serve func(visit) error) error {
	from := callerOf(c)
	if from.origin == "" { // The Unix socket, or a hub.
		return fiber.ErrNotFound
	}
	if r.Mesh != nil {
		if done, err := r.asReplica(c, &ops.Spec{}); done {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	encrypted := strings.HasPrefix(from.origin, "https://") && !strings.EqualFold(c.Get(fiber.HeaderXForwardedProto), "http")
	switch on, err := r.Grants.On(ctx); {
	case err != nil:
		return err
	case !on:
		return fiber.ErrNotFound
	case !encrypted:
		return deck.Errorf(deck.Forbidden, "an assistant must use HTTPS; `deckctl grants` gives the URL")
	case method != "" && c.Method() != method:
		return onlyMethod(c, method)
	}
	err := serve(visit{c, ctx, strings.TrimSuffix(strings.ToLower(from.origin), ":443")})
	refusal, refused := errors.AsType[*grant.Refusal](err)
	switch {
	case !refused:
		return err
	case method == fiber.MethodGet:
		return showRefusal(c, refusal)
	case refusal.Code == grant.InvalidClient:
		c.Set(fiber.HeaderWWWAuthenticate, `Basic realm="deckd"`)
		return c.Status(http.StatusUnauthorized).JSON(refusal)
	}
	return c.Status(http.StatusBadRequest).JSON(refusal)
}

func onlyMethod(c *fiber.Ctx, method string) error {
	c.Set(fiber.HeaderAllow, method)
	return c.SendStatus(http.StatusMethodNotAllowed)
}

// fromAssistant reports whether a request whose body is yet to be read has a grant's token.
func (r *run) fromAssistant(header *fasthttp.RequestHeader) bool {
	if string(header.RequestURI()) != deck.AssistantPath {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	_, err := r.Grants.Holder(ctx, ops.Bearer(string(header.Peek(fiber.HeaderAuthorization))))
	return err == nil
}

// resourceMetadata follows RFC 9728.
func resourceMetadata(v visit) error {
	return v.JSON(fiber.Map{
		"resource": v.issuer + deck.AssistantPath, "resource_name": "deckd", "authorization_servers": []string{v.issuer},
		"scopes_supported": []string{grant.Scope}, "bearer_methods_supported": []string{"header"},
	})
}

// serverMetadata follows RFC 8414. It offers no client ID metadata documents, which deckd would have to fetch at a stranger's word.
func serverMetadata(v visit) error {
	return v.JSON(fiber.Map{
		"issuer": v.issuer, "authorization_endpoint": v.issuer + authorizePath, "token_endpoint": v.issuer + tokenPath,
		"registration_endpoint": v.issuer + registerPath, "scopes_supported": []string{grant.Scope},
		"response_types_supported": []string{"code"}, "response_modes_supported": []string{"query"}, "grant_types_supported": grant.Flows(),
		"token_endpoint_auth_methods_supported": grant.AuthMethods(), "code_challenge_methods_supported": []string{"S256"},
		"authorization_response_iss_parameter_supported": true,
	})
}

func registerClient(v visit) error {
	made, err := grant.Register(v.Request().Body()) // Fiber's Body would inflate it.
	if err != nil {
		return err
	}
	return v.Status(http.StatusCreated).JSON(made)
}

func parseParams(encoded []byte) (url.Values, error) {
	if len(encoded) <= maxStrangerBytes {
		if params, err := url.ParseQuery(string(encoded)); err == nil {
			return params, nil
		}
	}
	return nil, &grant.Refusal{Code: "invalid_request", Description: "the parameters must be URL-encoded, in at most 16 KiB"}
}

func (r *run) issueTokens(v visit) error {
	params, err := parseParams(v.Request().Body())
	if err != nil {
		return err
	}
	if scheme, encoded, _ := strings.Cut(v.Get(fiber.HeaderAuthorization), " "); strings.EqualFold(scheme, "Basic") {
		pair, _ := base64.StdEncoding.DecodeString(encoded) // What does not decode names no client.
		id, secret, _ := strings.Cut(string(pair), ":")     // Neither has a character that needs escaping.
		params.Set("client_id", id)
		params.Set("client_secret", secret)
	}
	tokens, err := r.Grants.Token(v.ctx, v.issuer, params)
	if err != nil {
		return err
	}
	return v.JSON(tokens)
}
