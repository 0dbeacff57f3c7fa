using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using UnityEngine.SceneManagement;

namespace UnityEngine
{
    [Flags] public enum HideFlags { None = 0, DontSaveInEditor = 4, HideAndDontSave = 61 }

    public class Object
    {
        internal static readonly HashSet<Object> Alive = new HashSet<Object>();
        static int count;
        internal readonly int serial = ++count;
        internal string assetPath;
        string ownName = "";

        public Object() { Alive.Add(this); }
        public string name { get { return this is Component c ? c.gameObject.name : ownName; } set { ownName = value; } }
        public HideFlags hideFlags { get; set; }

        // A destroyed object equals null.
        public static bool operator ==(Object a, Object b) => (object)a == null ? (object)b == null || !Alive.Contains(b) : (object)b == null ? !Alive.Contains(a) : ReferenceEquals(a, b);
        public static bool operator !=(Object a, Object b) => !(a == b);

        public static void Destroy(Object doomed)
        {
            if (!Application.isPlaying) throw new InvalidOperationException("Destroy may not be called from edit mode.");
            doomed.End();
        }

        public static void DestroyImmediate(Object doomed, bool allowDestroyingAssets = false)
        {
            if (doomed.IsAsset && !allowDestroyingAssets) throw new InvalidOperationException("Destroying assets is not permitted.");
            doomed.End();
        }

        public static T Instantiate<T>(T original, Transform parent, bool worldPositionStays) where T : Object => (T)(Object)Cloner.Clone((GameObject)(Object)original, parent, null);

        internal virtual bool IsAsset => assetPath != null;
        internal virtual void End() => Alive.Remove(this);
    }

    public class ScriptableObject : Object
    {
        public static T CreateInstance<T>() where T : ScriptableObject => Activator.CreateInstance<T>();
    }

    public sealed class GameObject : Object
    {
        internal readonly List<Component> components = new List<Component>();
        internal int staticFlags;
        internal GameObject prefabSource;

        public GameObject(string name)
        {
            this.name = name;
            transform = AddComponent<Transform>();
            SceneManager.GetActiveScene().state.roots.Add(this);
        }

        public Transform transform { get; }
        public bool activeSelf { get; internal set; } = true;
        public T AddComponent<T>() where T : Component => (T)Attach(typeof(T), true);
        public T GetComponent<T>() => components.OfType<T>().FirstOrDefault();
        public T[] GetComponents<T>() => components.OfType<T>().ToArray();
        public T[] GetComponentsInChildren<T>(bool includeInactive) => components.OfType<T>().Concat(transform.children.SelectMany(child => child.GetComponentsInChildren<T>(true))).ToArray();

        internal GameObject Root => transform.parent == null ? this : transform.parent.gameObject.Root;
        internal override bool IsAsset => Root.assetPath != null;

        internal Component Attach(Type type, bool wake)
        {
            var component = (Component)Activator.CreateInstance(type);
            component.gameObject = this;
            components.Add(component);
            if (wake) (component as MonoBehaviour)?.Sync();
            return component;
        }

        internal void Unlink()
        {
            transform.parent?.children.Remove(transform);
            foreach (var scene in SceneManager.Open) scene.state.roots.Remove(this);
        }

        internal override void End()
        {
            foreach (var behaviour in GetComponentsInChildren<MonoBehaviour>(true)) behaviour.enabled = false;
            foreach (var component in GetComponentsInChildren<Component>(true)) Alive.ExceptWith(new Object[] { component, component.gameObject });
            Unlink();
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform => gameObject.transform;
        public T GetComponent<T>() => gameObject.GetComponent<T>();
        public T[] GetComponents<T>() => gameObject.GetComponents<T>();
        public T[] GetComponentsInChildren<T>(bool includeInactive) => gameObject.GetComponentsInChildren<T>(includeInactive);
        public T[] GetComponentsInParent<T>(bool includeInactive) => GetComponents<T>().Concat(transform.parent?.GetComponentsInParent<T>(true) ?? new T[0]).ToArray();

        internal override bool IsAsset => gameObject.IsAsset;

        internal override void End()
        {
            if (this is MonoBehaviour behaviour) behaviour.enabled = false;
            gameObject.components.Remove(this);
            base.End();
        }
    }

    public class Transform : Component
    {
        internal readonly List<Transform> children = new List<Transform>();
        public Transform parent { get; private set; }
        public Vector3 localPosition { get; set; }
        public Quaternion localRotation { get; set; } = Quaternion.identity;
        public Vector3 localScale { get; set; } = Vector3.one;
        public Vector3 lossyScale => parent == null ? localScale : Vector3.Scale(parent.lossyScale, localScale);
        public Vector3 position => TransformPoint(Vector3.zero);
        public Quaternion rotation => parent == null ? localRotation : parent.rotation * localRotation;
        public Matrix4x4 localToWorldMatrix => (parent == null ? Matrix4x4.identity : parent.localToWorldMatrix) * Matrix4x4.TRS(localPosition, localRotation, localScale);
        public Vector3 TransformPoint(Vector3 point) => localToWorldMatrix.MultiplyPoint3x4(point);
        public Vector3 InverseTransformPoint(Vector3 point) => localToWorldMatrix.inverse.MultiplyPoint3x4(point);

        public void SetParent(Transform to, bool worldPositionStays)
        {
            gameObject.Unlink();
            parent = to;
            to.children.Add(this);
        }
    }

    public class Behaviour : Component
    {
        internal bool on = true;
        public bool enabled { get { return on; } set { on = value; (this as MonoBehaviour)?.Sync(); } }
    }

    public class MonoBehaviour : Behaviour
    {
        internal static readonly List<MonoBehaviour> Running = new List<MonoBehaviour>();

        // Scripts run in play mode, or always if they ask to, but never in a prefab asset.
        internal void Sync()
        {
            bool should = on && !IsAsset && (Application.isPlaying || GetType().IsDefined(typeof(ExecuteAlways), true));
            if (should == Running.Contains(this)) return;
            if (should) Running.Add(this);
            else Running.Remove(this);
            Send(should ? "OnEnable" : "OnDisable");
        }

        void Send(string message) => GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic)?.Invoke(this, null);

        internal static void Frame()
        {
            foreach (string message in new[] { "Update", "LateUpdate" })
            {
                foreach (var behaviour in Running.ToArray().Where(Running.Contains)) behaviour.Send(message);
            }
            Time.frameCount++;
        }
    }

    // Copies a hierarchy as serialization would: public and serialized state, with inner references redirected.
    static class Cloner
    {
        public static GameObject Clone(GameObject original, Transform parent, string assetPath)
        {
            var copies = new Dictionary<Object, Object>();
            var root = Skeleton(original, parent, copies);
            root.assetPath = assetPath;
            if (assetPath != null) root.Unlink();
            foreach (var pair in copies.Where(pair => pair.Key is Component && !(pair.Key is Transform))) Fill(pair.Key, pair.Value, copies);
            foreach (var behaviour in root.GetComponentsInChildren<MonoBehaviour>(true)) behaviour.Sync();
            return root;
        }

        static GameObject Skeleton(GameObject from, Transform parent, Dictionary<Object, Object> copies)
        {
            var to = new GameObject(from.name) { staticFlags = from.staticFlags, activeSelf = from.activeSelf };
            if (parent != null) to.transform.SetParent(parent, false);
            to.transform.localPosition = from.transform.localPosition;
            to.transform.localRotation = from.transform.localRotation;
            to.transform.localScale = from.transform.localScale;
            foreach (var component in from.components) copies[component] = component is Transform ? to.transform : to.Attach(component.GetType(), false);
            foreach (var child in from.transform.children) Skeleton(child.gameObject, to.transform, copies);
            return to;
        }

        static object Fill(object from, object to, Dictionary<Object, Object> copies)
        {
            foreach (var field in from.GetType().GetFields(BindingFlags.Instance | BindingFlags.Public)) field.SetValue(to, Value(field.GetValue(from), copies));
            if (from is MonoBehaviour behaviour) ((MonoBehaviour)to).on = behaviour.on;
            if (!(from is Component) || from is MonoBehaviour) return to;
            var unsaved = new[] { "name", "lightmapIndex", "lightmapScaleOffset", "bakingOutput", "bakedTexture" };
            foreach (var property in from.GetType().GetProperties().Where(p => p.GetSetMethod() != null && !unsaved.Contains(p.Name))) property.SetValue(to, Value(property.GetValue(from), copies));
            return to;
        }

        static object Value(object value, Dictionary<Object, Object> copies)
        {
            if (value is Object reference) return copies.ContainsKey(reference) ? copies[reference] : reference;
            if (value == null || value is string || value is ValueType) return value;
            if (!(value is Array)) return Fill(value, Activator.CreateInstance(value.GetType()), copies);
            var array = (Array)((Array)value).Clone();
            for (int i = 0; i < array.Length; i++) array.SetValue(Value(array.GetValue(i), copies), i);
            return array;
        }
    }
}
